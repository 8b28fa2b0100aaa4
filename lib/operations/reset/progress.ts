import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterApi } from "../../ovh/cluster";
import type { Node } from "../../ovh/model";
import type { ResetEvent } from "../events";

const POLL_MS = 5_000;

/** Counts the nodes that a reset has finished. */
export class NodeProgress {
  private readonly deployedAt: Map<string, Node["deployedAt"]>;
  private readonly touched = new Set<string>();

  constructor(nodesBefore: Node[]) {
    this.deployedAt = new Map(nodesBefore.map(({ id, deployedAt }) => [id, deployedAt]));
  }

  /** A node that waits for its turn is READY too, so one is done only if it has changed. */
  countDone(nodes: Node[]): number {
    for (const { id, status, deployedAt } of nodes) {
      const isAsBefore = status === "READY" && this.deployedAt.has(id) && deployedAt === this.deployedAt.get(id);
      if (!isAsBefore) this.touched.add(id);
    }
    return nodes.filter((node) => node.status === "READY" && this.touched.has(node.id)).length;
  }
}

/** Runs `work`, and meanwhile reports what OVH shows of the cluster. */
export async function whileWatching<T>(
  { title, api, nodes: nodesBefore }: { title: string; api?: ClusterApi; nodes: Node[] },
  report: (event: ResetEvent) => void,
  work: () => Promise<T>,
): Promise<T> {
  const [progress, ended, start] = [new NodeProgress(nodesBefore), new AbortController(), performance.now()];
  async function watch(): Promise<void> {
    while (await sleep(POLL_MS, true, { signal: ended.signal }).catch(() => false)) {
      const [cluster, nodes = []] = api ? await Promise.all([api.get(), api.listNodes()]).catch(() => []) : [];
      if (ended.signal.aborted) return;
      const [nodesDone, elapsedMs] = [progress.countDone(nodes), performance.now() - start];
      report({ type: "reset", title, status: cluster?.status, nodes: nodes.length, nodesDone, elapsedMs });
    }
  }
  void watch();
  try {
    return await work();
  } finally {
    ended.abort();
  }
}
