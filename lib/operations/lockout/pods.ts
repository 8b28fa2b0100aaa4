import { type Selector, selects } from "../../audit/model";
import type { KubeClient } from "../../kube/client";
import {
  keyOf,
  type LiveObject,
  nameOf,
  type ObjectName,
  type ObjectProblem,
  type OwnerReference,
  retrying,
} from "./objects";

const WEBHOOK_KINDS = ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"];

interface Container {
  readonly env?: { readonly valueFrom?: { readonly secretKeyRef?: { readonly name: string } } }[];
  readonly envFrom?: { readonly secretRef?: { readonly name: string } }[];
}

interface Volume {
  readonly secret?: { readonly secretName: string };
  readonly projected?: {
    readonly sources?: { readonly serviceAccountToken?: object; readonly secret?: { readonly name: string } }[];
  };
}

export interface Pod extends LiveObject {
  readonly spec: {
    readonly serviceAccountName?: string;
    readonly nodeName?: string;
    readonly hostNetwork?: boolean;
    readonly restartPolicy?: string;
    readonly volumes?: Volume[];
    readonly containers: Container[];
    readonly initContainers?: Container[];
  };
  readonly status?: {
    readonly phase?: string;
    readonly conditions?: { readonly type: string; readonly status: string }[];
  };
}

interface WebhookConfiguration {
  readonly webhooks?: { readonly clientConfig: { readonly service?: { readonly namespace: string } } }[];
}

interface DisruptionBudget extends LiveObject {
  readonly spec?: { readonly selector?: Selector };
  readonly status?: { readonly disruptionsAllowed?: number };
}

/** Since when each token has been valid, as RFC 3339 times. A pod that is no newer holds a dead one. */
export interface TokenDates {
  /** For the tokens that the kubelet requests, by the account's `namespace/name`. */
  readonly accounts: ReadonlyMap<string, string>;
  /** For token Secrets, by `namespace/name`. */
  readonly secrets: ReadonlyMap<string, string>;
}

/** The pods that hold a token now. One that has no node yet gets its token when it starts. */
export async function listRunningPods(client: KubeClient): Promise<Pod[]> {
  const fieldSelector = "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName!=";
  const pods = await retrying(() => client.list<Pod>("/api/v1/pods", { fieldSelector, pageSize: 200 }));
  return pods.filter(({ metadata }) => !metadata.deletionTimestamp);
}

/** kube-system, and each namespace that serves an admission webhook. Objects cannot be made while those are down. */
export async function findCriticalNamespaces(client: KubeClient): Promise<Set<string>> {
  const lists = WEBHOOK_KINDS.map((kind) =>
    retrying(() => client.list<WebhookConfiguration>(`/apis/admissionregistration.k8s.io/v1/${kind}`)),
  );
  const webhooks = (await Promise.all(lists)).flat().flatMap((configuration) => configuration.webhooks ?? []);
  return new Set(["kube-system", ...webhooks.flatMap(({ clientConfig }) => clientConfig.service?.namespace ?? [])]);
}

/** The disruption budgets that would now refuse to evict one of these pods, by `namespace/name`. */
export async function findBlockingBudgets(client: KubeClient, pods: Pod[]): Promise<string[]> {
  const budgets = await retrying(() => client.list<DisruptionBudget>("/apis/policy/v1/poddisruptionbudgets"));
  const ready = pods.filter(isReady);
  const covers = ({ metadata, spec }: DisruptionBudget, pod: Pod): boolean =>
    pod.metadata.namespace === metadata.namespace &&
    spec?.selector !== undefined &&
    selects(spec.selector, pod.metadata.labels);
  return budgets
    .filter((budget) => !budget.status?.disruptionsAllowed && ready.some((pod) => covers(budget, pod)))
    .map(({ metadata }) => keyOf(metadata));
}

/** The account whose token the kubelet gives the pod, if it does. */
export function mountedAccountOf({ metadata, spec }: Pod): ObjectName | undefined {
  const hasToken = spec.volumes?.some(({ projected }) => projected?.sources?.some((each) => each.serviceAccountToken));
  return hasToken ? { namespace: metadata.namespace, name: spec.serviceAccountName ?? "default" } : undefined;
}

/** The Secrets that the pod reads, by `namespace/name`. */
export function secretsOf({ metadata: { namespace }, spec }: Pod): string[] {
  const mounted = (spec.volumes ?? []).flatMap(({ secret, projected }) => [
    secret?.secretName,
    ...(projected?.sources ?? []).map((source) => source.secret?.name),
  ]);
  const inEnvironment = [...spec.containers, ...(spec.initContainers ?? [])].flatMap(({ env = [], envFrom = [] }) => [
    ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
    ...envFrom.map(({ secretRef }) => secretRef?.name),
  ]);
  return [...mounted, ...inEnvironment].flatMap((name) => (name ? keyOf({ namespace, name }) : []));
}

export function holdsDeadToken(pod: Pod, { accounts, secrets }: TokenDates): boolean {
  const account = mountedAccountOf(pod);
  const dates = [account && accounts.get(keyOf(account)), ...secretsOf(pod).map((secret) => secrets.get(secret))];
  return dates.some((date) => date !== undefined && Date.parse(pod.metadata.creationTimestamp) <= Date.parse(date));
}

export function controllerOf({ metadata }: Pod): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller, kind }) => controller && kind !== "Node");
}

/** Why a restart would lose the pod or its work, if it would. */
export function reasonToLeave(pod: Pod): string | undefined {
  if (!controllerOf(pod)) return "it has no controller";
  return pod.spec.restartPolicy === "Always" ? undefined : "it runs to completion";
}

export function isReady({ metadata, status }: Pod): boolean {
  const isUp = status?.conditions?.some((condition) => condition.type === "Ready" && condition.status === "True");
  return Boolean(isUp) && !metadata.deletionTimestamp;
}

/** By the controller's UID. */
export function countReadyPods(pods: Pod[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const pod of pods.filter(isReady)) {
    const uid = controllerOf(pod)?.uid;
    if (uid) counts[uid] = (counts[uid] ?? 0) + 1;
  }
  return counts;
}

/** The pods in the order of their restart: a list of stages, each with a list of pods for each controller. */
export function inRestartOrder(pods: Pod[], criticalNamespaces: ReadonlySet<string>): Pod[][][] {
  const stages = [new Map<string, Pod[]>(), new Map<string, Pod[]>(), new Map<string, Pod[]>()];
  const [network, critical, rest] = stages;
  // Descending, as a StatefulSet is updated.
  const byName = (a: Pod, b: Pod): number => b.metadata.name.localeCompare(a.metadata.name, "en", { numeric: true });
  for (const pod of pods.toSorted(byName)) {
    // The network plugin and kube-proxy are on the host's network, and no other pod can start without them.
    const namespaceStage = criticalNamespaces.has(pod.metadata.namespace) ? critical : rest;
    const stage = pod.spec.hostNetwork ? network : namespaceStage;
    const controller = controllerOf(pod)?.uid ?? pod.metadata.uid;
    stage.set(controller, [...(stage.get(controller) ?? []), pod]);
  }
  return stages.map((stage) => [...stage.values()]);
}

/** Those of the pods that a lockout does not restart, each with the reason. */
export function podsToLeave(pods: Pod[]): ObjectProblem[] {
  return pods.flatMap((pod) => {
    const reason = reasonToLeave(pod);
    return reason ? [{ ...nameOf(pod.metadata), reason }] : [];
  });
}
