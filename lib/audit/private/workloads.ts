import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Content, Fields, KubeObject, LiveEntry } from "../model";
import { at, digestOf, listOf } from "./fields";

/** Where a node keeps credentials, or takes commands. */
const SYSTEM_PATH =
  /^\/($|var\/?$|var\/lib\/?$|(etc|root|home|proc|dev|usr|bin|sbin|opt|(var\/)?run|var\/lib\/(kubelet|containerd|docker|etcd))(\/|$))/;

const OWNERS: Record<string, string[] | undefined> = {
  Pod: ["ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Job"],
  ReplicaSet: ["Deployment"],
  Job: ["CronJob"],
};

function podSpecOf(workload: KubeObject): Fields {
  if (workload.kind === "Pod") return at(workload, "spec");
  const holder = workload.kind === "CronJob" ? at(workload, "spec", "jobTemplate") : workload;
  return at(holder, "spec", "template", "spec");
}

/** Whom a workload runs as, what it runs, and how far it reaches into its node. */
export function workloadContent(workload: KubeObject): Content | undefined {
  if (isOver(workload)) return undefined;
  const spec = podSpecOf(workload);
  const containers = [spec.initContainers, spec.containers, spec.ephemeralContainers].flatMap(listOf<Fields>);
  const paths = listOf(spec.volumes).flatMap((volume) => at(volume, "hostPath").path ?? []);
  return {
    runsAs: spec.serviceAccountName || spec.serviceAccount || "default",
    images: containers.map(({ image }) => image),
    commandsDigest: digestOf(containers.map(({ command, args }) => [listOf(command), listOf(args)])),
    nodeAccess: [
      ...(containers.some((container) => at(container, "securityContext").privileged === true) ? ["privileged"] : []),
      ...(spec.hostPID === true ? ["hostPID"] : []),
      ...paths.map((path) => posix.resolve("/", String(path))).filter((path) => SYSTEM_PATH.test(path)),
    ],
  };
}

function isOver(workload: KubeObject): boolean {
  const { phase, conditions } = at(workload, "status");
  if (workload.kind === "Pod") return phase === "Succeeded" || phase === "Failed";
  if (workload.kind === "ReplicaSet") return at(workload, "spec").replicas === 0;
  const hasEnded = ({ type, status }: Fields): boolean =>
    status === "True" && (type === "Complete" || type === "Failed");
  return workload.kind === "Job" && listOf(conditions).some(hasEnded);
}

/** Leaves out what another of the workloads made, which is judged in its place. An owner's name alone is no proof. */
export function withoutOffspring(workloads: LiveEntry[]): LiveEntry[] {
  const byUid = new Map(workloads.map((workload) => [workload.object.metadata.uid, workload]));
  return workloads.filter(({ kind, namespace, content, object }) => {
    const uid = object.metadata.ownerReferences?.find(({ controller }) => controller)?.uid;
    const owner = uid && byUid.get(uid);
    if (!owner || owner.namespace !== namespace || !OWNERS[kind]?.includes(owner.kind)) return true;
    // Webhooks add containers to Pods, and rewrite their images.
    const compared = kind === "Pod" ? ["runsAs", "nodeAccess"] : ["runsAs", "nodeAccess", "images", "commandsDigest"];
    return !compared.every((key) => isDeepStrictEqual(content[key], owner.content[key]));
  });
}
