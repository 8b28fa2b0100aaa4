import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Content, Fields, KubeObject } from "../model";
import { at, digestOf, listOf, pruned } from "../fields";
import { asInPod, templateContent } from "./pod";

/** Where a node keeps credentials, or takes commands. */
const SYSTEM_PATH =
  /^\/($|var\/?$|var\/lib\/?$|(etc|root|home|proc|dev|usr|bin|sbin|opt|(var\/)?run|var\/lib\/(kubelet|containerd|docker|etcd))(\/|$))/;

function templateOf(workload: KubeObject): Fields {
  if (workload.kind === "Pod") return workload;
  const holder = workload.kind === "CronJob" ? at(workload, "spec", "jobTemplate") : workload;
  return at(holder, "spec", "template");
}

function containersOf(workload: KubeObject): Fields[] {
  const { initContainers, containers, ephemeralContainers } = at(templateOf(workload), "spec");
  return [initContainers, containers, ephemeralContainers].flatMap(listOf<Fields>);
}

export function imagesOf(workload: KubeObject): unknown[] {
  return containersOf(workload).map(({ image }) => image);
}

/** Whom a workload runs as, and how far it reaches into its node. That decides whether the rest is compared. */
export function workloadContent(workload: KubeObject): Content | undefined {
  if (isOver(workload)) return undefined;
  const spec = at(templateOf(workload), "spec");
  const isPrivileged = containersOf(workload).some(({ securityContext }) => at(securityContext).privileged === true);
  const paths = listOf(spec.volumes).flatMap((volume) => at(volume, "hostPath").path ?? []);
  return {
    runsAs: spec.serviceAccountName || spec.serviceAccount || "default",
    nodeAccess: [
      ...(isPrivileged ? ["privileged"] : []),
      ...(spec.hostPID === true ? ["hostPID"] : []),
      ...paths.map((path) => posix.resolve("/", String(path))).filter((path) => SYSTEM_PATH.test(path)),
    ],
  };
}

/** Adds all that the workload runs and can reach. Most workloads do not matter, so this is not done for each. */
export function withPod(content: Content, workload: KubeObject): Content {
  const pod = templateContent(templateOf(workload));
  return pruned({ ...content, pod: workload.kind === "Pod" ? asInPod(pod) : pod });
}

/** Whether `actual` has each container of `wanted`, with the same values in these fields. */
export function hasSameContainers(actual: Content, wanted: Content, fields: string[]): boolean {
  return ["initContainers", "containers"].every((list) =>
    Object.entries(at(wanted.pod, list)).every(([name, container]) =>
      fields.every((field) => isDeepStrictEqual(at(container)[field], at(actual.pod, list, name)[field])),
    ),
  );
}

/** Whether release 0.2.0 accepted it, and so recorded no more of a workload than its images and commands. */
export function isImagesOnly(content: Content): boolean {
  return content.commandsDigest !== undefined && content.pod === undefined;
}

/** The workload as release 0.2.0 recorded it. */
export function asImagesOnly({ pod: _, ...content }: Content, workload: KubeObject): Content {
  const commands = containersOf(workload).map(({ command, args }) => [listOf(command), listOf(args)]);
  return pruned({ ...content, images: imagesOf(workload), commandsDigest: digestOf(commands) });
}

function isOver(workload: KubeObject): boolean {
  const { phase, conditions } = at(workload, "status");
  if (workload.kind === "Pod") return phase === "Succeeded" || phase === "Failed";
  if (workload.kind === "ReplicaSet") return at(workload, "spec").replicas === 0;
  const hasEnded = ({ type, status }: Fields): boolean =>
    status === "True" && (type === "Complete" || type === "Failed");
  return workload.kind === "Job" && listOf(conditions).some(hasEnded);
}
