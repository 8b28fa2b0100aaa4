import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../kube/client";
import { inParallel } from "../../ovh/concurrency";
import { isAboutObject } from "./accounts";
import {
  collectionPath,
  find,
  hasStatus,
  inBatches,
  isTransient,
  type LiveObject,
  nameOf,
  type ObjectName,
  objectPath,
  type ObjectProblem,
  type OwnerReference,
  reasonOf,
  retrying,
  unless,
} from "./objects";
import { controllerOf, inRestartOrder, isReady, type Pod } from "./pods";

const CONTROLLERS_AT_ONCE = 8;
const POLL_MS = 500;
/** One pod in this many restarts at a time, where the pods are interchangeable. */
const PODS_PER_RESTART = 10;
const INTERCHANGEABLE = ["ReplicaSet", "DaemonSet"];
const RESOURCES: Record<string, string | undefined> = {
  ReplicaSet: "replicasets",
  DaemonSet: "daemonsets",
  StatefulSet: "statefulsets",
};

export interface RestartOptions {
  readonly criticalNamespaces: ReadonlySet<string>;
  /** How many ready pods each controller had before the lockout, by its UID. */
  readonly readyBefore: Readonly<Record<string, number>>;
  /** How long a disruption budget may refuse an eviction, and how long a new pod may take to be ready. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Restarts {
  readonly restarted: ObjectName[];
  /** The pods that still hold a dead token, or whose successor is not ready. */
  readonly problems: ObjectProblem[];
}

interface Controller extends LiveObject {
  readonly spec: { readonly replicas?: number };
  readonly status?: { readonly desiredNumberScheduled?: number };
}

/** Evicts the pods, which must all have a controller, and waits for their successors. */
export async function restartPods(client: KubeClient, pods: Pod[], options: RestartOptions): Promise<Restarts> {
  const restart = new Restart(client, pods.length, options);
  for (const stage of inRestartOrder(pods, options.criticalNamespaces)) {
    await inParallel(stage, (siblings) => restart.podsOfController(siblings), CONTROLLERS_AT_ONCE);
  }
  return { restarted: restart.restarted, problems: restart.problems };
}

class Restart {
  readonly restarted: ObjectName[] = [];
  readonly problems: ObjectProblem[] = [];
  private readonly evictedUids = new Set<string>();
  private readonly listings = new Map<string, { at: number; pods: Promise<Pod[]> }>();

  constructor(
    private readonly client: KubeClient,
    private readonly total: number,
    private readonly options: RestartOptions,
  ) {}

  /** Stops at the first pod that does not come back, so that a broken workload keeps its other pods. */
  async podsOfController(pods: Pod[]): Promise<void> {
    const { namespace } = pods[0].metadata;
    const controller = controllerOf(pods[0]) as OwnerReference;
    const title = `${controller.kind} ${controller.name}`;
    const ready = await this.readyPodsOf(namespace, controller);
    const fullCount = Math.max(ready.size, this.options.readyBefore[controller.uid] ?? 0);
    const reaches = (count: number): Promise<boolean> =>
      this.waitFor(async () => {
        const wanted = Math.min(count, await this.desiredPodsOf(namespace, controller));
        return (await this.readyPodsOf(namespace, controller)).size >= wanted;
      });

    const [up, down] = [true, false].map((isUp) => pods.filter(({ metadata }) => ready.has(metadata.uid) === isUp));
    // The successor of a pod that an earlier run evicted may not be ready yet.
    if (down.length === 0 && !(await reaches(fullCount))) {
      return this.addProblems(up, `it was left running, since ${title} has fewer ready pods than before the lockout`);
    }

    const size = INTERCHANGEABLE.includes(controller.kind) ? Math.ceil(pods.length / PODS_PER_RESTART) : 1;
    const downBatches = inBatches(down, size);
    const batches = [...downBatches, ...inBatches(up, size)];
    for (const [index, batch] of batches.entries()) {
      const refusal = await this.evictAll(batch, index >= downBatches.length);
      const areMoreDown = index < downBatches.length - 1;
      if (!refusal && (areMoreDown || (await reaches(fullCount)))) continue;
      this.addProblems(batch, refusal ?? `it was evicted, and ${title} has no ready pod in its place`);
      const skipped = batches.slice(index + 1).flat();
      return this.addProblems(skipped, `it was left running, since another pod of ${title} did not restart`);
    }
  }

  private addProblems(pods: Pod[], reason: string): void {
    this.problems.push(...pods.map(({ metadata }) => ({ ...nameOf(metadata), reason })));
  }

  /** Resolves to the server's first refusal, if there is one. */
  private async evictAll(pods: Pod[], wereReady: boolean): Promise<string | undefined> {
    for (const pod of pods) {
      const refusal = await this.evict(pod, wereReady);
      if (refusal) return refusal;
      this.evictedUids.add(pod.metadata.uid);
      this.restarted.push(nameOf(pod.metadata));
      this.options.onProgress?.(this.restarted.length, this.total);
    }
    return undefined;
  }

  /** Resolves to the server's refusal, if that lasts. */
  private async evict({ metadata }: Pod, wasReady: boolean): Promise<string | undefined> {
    const path = objectPath("pods", metadata);
    const deleteOptions = { preconditions: { uid: metadata.uid } };
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: nameOf(metadata), deleteOptions };
    const send = async (): Promise<unknown> => {
      // A pod that is not ready takes nothing from a budget. If dead tokens have made them all so, none could be evicted.
      const live = wasReady ? undefined : await this.client.get<Pod>(path);
      if (live && !isReady(live)) return this.client.delete(path, deleteOptions);
      return this.client.post(`${path}/eviction`, eviction);
    };
    const isLostReply = (error: unknown): boolean => isTransient(error) && !hasStatus(error, 429);
    let refusal: string | undefined;
    await this.waitFor(async () => {
      try {
        await unless([404, 409], retrying(send, isLostReply));
        refusal = undefined;
        return true;
      } catch (error) {
        if (!isAboutObject(error)) throw error;
        refusal = reasonOf(error);
        return !hasStatus(error, 429);
      }
    });
    return refusal;
  }

  private async waitFor(isDone: () => Promise<boolean>): Promise<boolean> {
    const { timeoutMs, signal } = this.options;
    const deadline = performance.now() + timeoutMs;
    signal.throwIfAborted();
    while (!(await isDone())) {
      if (performance.now() > deadline) return false;
      await sleep(POLL_MS, undefined, { signal });
    }
    return true;
  }

  /** The controllers of one namespace share each listing. It may be old, so evicted pods are left out. */
  private async readyPodsOf(namespace: string, controller: OwnerReference): Promise<Set<string>> {
    let listing = this.listings.get(namespace);
    if (!listing || performance.now() - listing.at >= POLL_MS) {
      const pods = retrying(() => this.client.list<Pod>(collectionPath("pods", namespace)));
      listing = { at: performance.now(), pods };
      this.listings.set(namespace, listing);
    }
    const ready = (await listing.pods).filter((pod) => controllerOf(pod)?.uid === controller.uid && isReady(pod));
    return new Set(ready.map(({ metadata }) => metadata.uid).filter((uid) => !this.evictedUids.has(uid)));
  }

  /** An autoscaler or a rollout may lower it meanwhile. */
  private async desiredPodsOf(namespace: string, { apiVersion, kind, name }: OwnerReference): Promise<number> {
    const resource = RESOURCES[kind];
    if (apiVersion !== "apps/v1" || !resource) return Infinity;
    const live = await find<Controller>(this.client, objectPath(resource, { namespace, name }, "/apis/apps/v1"));
    return live?.spec.replicas ?? live?.status?.desiredNumberScheduled ?? 0;
  }
}
