import { CRD } from "../../../kube/object-id";
import { at, LiveObject } from "./live-object";

/** Why an object is not ready. `isFinal` means that waiting cannot help. */
export interface Unready {
  readonly reason: string;
  readonly isFinal?: boolean;
}

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

type Rule = (live: LiveObject) => Unready | undefined;

export function conditionOf(live: unknown, type: string): Condition | undefined {
  const conditions = at(live, "status.conditions");
  return Array.isArray(conditions) ? conditions.find((condition) => at(condition, "type") === type) : undefined;
}

function describeCondition({ type, status, reason, message }: Condition): string {
  return [`${type} is ${status}`, reason, message].filter(Boolean).join(": ");
}

function whenTrue(live: LiveObject, type: string, isFinal = false): Unready | undefined {
  const condition = conditionOf(live, type);
  return condition?.status === "True" ? { reason: describeCondition(condition), isFinal } : undefined;
}

function untilTrue(live: LiveObject, type: string): Unready | undefined {
  const condition = conditionOf(live, type);
  return condition?.status === "True"
    ? undefined
    : { reason: condition ? describeCondition(condition) : `it is not ${type} yet` };
}

function tooFewPods(live: LiveObject, field: string, wanted: number, state: string): Unready | undefined {
  const count = at<number>(live, `status.${field}`) ?? 0;
  return count < wanted ? { reason: `${count} of ${wanted} pods are ${state}` } : undefined;
}

function oldPodsLeft(live: LiveObject): Unready | undefined {
  const extra = (at<number>(live, "status.replicas") ?? 0) - replicas(live);
  return extra > 0 ? { reason: `${extra} old pods are still there` } : undefined;
}

function notObserved(live: LiveObject): Unready | undefined {
  return at(live, "status.observedGeneration") ? undefined : { reason: "its controller has not seen it yet" };
}

const replicas = (live: LiveObject): number => at<number>(live, "spec.replicas") ?? 1;
const isUpdatedByHand = (live: LiveObject): boolean => at(live, "spec.updateStrategy.type") === "OnDelete";
const replicaSet: Rule = (live) =>
  whenTrue(live, "ReplicaFailure") ?? tooFewPods(live, "availableReplicas", replicas(live), "available");

const RULES: Partial<Record<string, Rule>> = {
  "Deployment.apps"(live) {
    if (at(live, "spec.paused")) return undefined;
    const progress = conditionOf(live, "Progressing");
    if (progress?.reason === "ProgressDeadlineExceeded") return { reason: describeCondition(progress), isFinal: true };
    const behind =
      tooFewPods(live, "updatedReplicas", replicas(live), "updated") ??
      oldPodsLeft(live) ??
      tooFewPods(live, "availableReplicas", replicas(live), "available");
    return behind && (whenTrue(live, "ReplicaFailure") ?? behind);
  },
  "StatefulSet.apps"(live) {
    if (isUpdatedByHand(live)) return undefined;
    const partition = at<number>(live, "spec.updateStrategy.rollingUpdate.partition") ?? 0;
    return (
      tooFewPods(live, "readyReplicas", replicas(live), "ready") ??
      tooFewPods(live, "updatedReplicas", replicas(live) - partition, "updated") ??
      oldPodsLeft(live)
    );
  },
  "DaemonSet.apps"(live) {
    if (isUpdatedByHand(live)) return undefined;
    const wanted = at<number>(live, "status.desiredNumberScheduled") ?? 0;
    return (
      notObserved(live) ??
      tooFewPods(live, "updatedNumberScheduled", wanted, "updated") ??
      tooFewPods(live, "numberAvailable", wanted, "available")
    );
  },
  "ReplicaSet.apps": replicaSet,
  ReplicationController: replicaSet,
  Pod(live) {
    const phase = at(live, "status.phase");
    if (phase === "Failed") return { reason: "it has failed", isFinal: true };
    return phase === "Succeeded" ? undefined : untilTrue(live, "Ready");
  },
  "Job.batch"(live) {
    const hasBegun = at(live, "status.startTime") || at(live, "spec.suspend");
    return whenTrue(live, "Failed", true) ?? (hasBegun ? undefined : { reason: "it has not started" });
  },
  PersistentVolumeClaim: (live) =>
    at(live, "status.phase") === "Bound" ? undefined : { reason: "no volume is bound to it" },
  Service(live) {
    const lacksAddress = at(live, "spec.type") === "LoadBalancer" && !at(live, "status.loadBalancer.ingress");
    return lacksAddress ? { reason: "its load balancer has no address yet" } : undefined;
  },
  [CRD](live) {
    const names = conditionOf(live, "NamesAccepted");
    return names?.status === "False"
      ? { reason: describeCondition(names), isFinal: true }
      : untilTrue(live, "Established");
  },
};

const byConditions: Rule = (live) =>
  whenTrue(live, "Stalled", true) ??
  whenTrue(live, "Reconciling") ??
  (conditionOf(live, "Ready") && untilTrue(live, "Ready"));

/** Follows the conventions of Kubernetes' kstatus, but waits for a load balancer's address too. */
export function whyUnready(type: string, live: LiveObject): Unready | undefined {
  const observed = at(live, "status.observedGeneration");
  const isBehind = typeof observed === "number" && observed < (live.metadata.generation ?? 0);
  if (isBehind) return { reason: "its controller has not seen the change yet" };
  return (RULES[type] ?? byConditions)(live);
}
