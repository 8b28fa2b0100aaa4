import type { KubeObject } from "./api";

interface Container {
  readonly name: string;
  readonly image: string;
  /** `Always` makes an init container a sidecar. */
  readonly restartPolicy?: string;
}

interface ContainerStatus {
  readonly name: string;
  readonly image: string;
  readonly ready: boolean;
  readonly restartCount: number;
  readonly state: Partial<Record<"running" | "waiting" | "terminated", object>>;
}

interface Condition {
  readonly type: string;
  readonly status: string;
  readonly lastTransitionTime?: string;
}

export interface PodStatus {
  readonly phase: string;
  readonly startTime?: string;
  readonly podIP?: string;
  readonly conditions?: Condition[];
  readonly initContainerStatuses?: ContainerStatus[];
  readonly containerStatuses?: ContainerStatus[];
}

export interface Pod extends KubeObject {
  readonly spec: {
    readonly nodeName?: string;
    readonly hostNetwork?: boolean;
    readonly restartPolicy: string;
    readonly initContainers?: Container[];
    readonly containers: Container[];
  };
  readonly status: PodStatus;
}

type Fate = "held" | "running" | "done" | "failed" | "crashing";

function stateOf(fate: Fate, startedAt: string): ContainerStatus["state"] {
  const times = { startedAt, finishedAt: startedAt };
  const message = "The emulator was told to make this image fail.";
  return {
    held: { waiting: { reason: "PodInitializing" } },
    running: { running: { startedAt } },
    done: { terminated: { exitCode: 0, reason: "Completed", ...times } },
    failed: { terminated: { exitCode: 1, reason: "Error", message, ...times } },
    crashing: { waiting: { reason: "CrashLoopBackOff", message } },
  }[fate];
}

/** Quick at first, so that a Job soon reaches its backoff limit. */
function restartsAfter(seconds: number): number {
  return Math.floor(Math.min(seconds, 10 + seconds / 60));
}

function fatesOf({ spec, status }: Pod, fails: (image: string) => boolean): { init: Fate[]; main: Fate[] } {
  const failure = spec.restartPolicy === "Never" ? "failed" : "crashing";
  const success = spec.restartPolicy === "Always" ? "running" : "done";
  const initContainers = spec.initContainers ?? [];
  const obstacle = status.phase === "Pending" ? initContainers.findIndex(({ image }) => fails(image)) : -1;
  const init = initContainers.map(({ restartPolicy }, index): Fate => {
    if (obstacle >= 0 && index >= obstacle) return index === obstacle ? failure : "held";
    return restartPolicy === "Always" && success === "running" ? "running" : "done";
  });
  const main = spec.containers.map(({ image }, index): Fate => {
    if (obstacle >= 0) return "held";
    const isOver = status.containerStatuses?.[index]?.state.terminated !== undefined;
    return fails(image) && !isOver ? failure : success;
  });
  return { init, main };
}

function phaseOf(fates: Fate[]): string {
  if (fates.includes("failed")) return "Failed";
  if (fates.includes("held")) return "Pending";
  return fates.every((fate) => fate === "done") ? "Succeeded" : "Running";
}

/**
 * What a kubelet would report if containers took no time: a pod that always restarts is ready, any other has finished,
 * and a container whose image `fails` exits with 1.
 */
export function podStatus(pod: Pod, fails: (image: string) => boolean, now: Date): PodStatus {
  const { startTime = now.toISOString(), conditions = [] } = pod.status;
  const restarts = restartsAfter((now.getTime() - Date.parse(startTime)) / 1000);
  const { init, main } = fatesOf(pod, fails);
  const describe = (containers: Container[], fates: Fate[], before?: ContainerStatus[]): ContainerStatus[] =>
    containers.map(({ name, image }, index) => ({
      name,
      image,
      imageID: "",
      ready: fates[index] === "running" || (fates === init && fates[index] === "done"),
      started: fates[index] === "running",
      restartCount: Math.max(before?.[index]?.restartCount ?? 0, fates[index] === "crashing" ? restarts : 0),
      state: stateOf(fates[index], startTime),
    }));

  const ready = main.every((fate) => fate === "running");
  const reported = Object.entries({ Initialized: !main.includes("held"), ContainersReady: ready, Ready: ready }).map(
    ([type, holds]): Condition => {
      const status = holds ? "True" : "False";
      const unchanged = conditions.find((condition) => condition.type === type && condition.status === status);
      return unchanged ?? { type, status, lastTransitionTime: now.toISOString() };
    },
  );
  return {
    phase: phaseOf([...init, ...main]),
    startTime,
    conditions: [...conditions.filter(({ type }) => !reported.some((own) => own.type === type)), ...reported],
    initContainerStatuses: describe(pod.spec.initContainers ?? [], init, pod.status.initContainerStatuses),
    containerStatuses: describe(pod.spec.containers, main, pod.status.containerStatuses),
  };
}

/** Whether two statuses say the same, however the API server has spelled them. */
export function isSameStatus(one: PodStatus, other: PodStatus): boolean {
  const gist = ({ phase, initContainerStatuses = [], containerStatuses = [] }: PodStatus): string =>
    [...initContainerStatuses, ...containerStatuses]
      .map(({ image, restartCount, state }) => [phase, image, restartCount, Object.keys(state)])
      .join();
  return gist(one) === gist(other);
}
