import { setTimeout as sleep } from "node:timers/promises";
import ora from "ora";
import type { Node } from "../../ovh/model";
import type { ClusterApi } from "../../ovh/cluster";

const POLL_MS = 5_000;
const LOG_EVERY_MS = 60_000;
/** Terraform's own sign of life, for which the progress line stands in. */
const STILL_WORKING = /ovhkube_(kubeconfig_)?reset\.\S+: Still /;

/** Follows what OVH shows of a cluster while it is reset. */
export class Progress {
  private readonly deployedAt: Map<string, Node["deployedAt"]>;
  private readonly touched = new Set<string>();

  constructor(nodesBefore: Node[]) {
    this.deployedAt = new Map(nodesBefore.map(({ id, deployedAt }) => [id, deployedAt]));
  }

  /** A node that waits for its turn is READY too, so one is done only if it has changed. */
  describe(status: string, nodes: Node[]): string {
    for (const { id, status: nodeStatus, deployedAt } of nodes) {
      if (nodeStatus !== "READY" || !this.deployedAt.has(id) || deployedAt !== this.deployedAt.get(id))
        this.touched.add(id);
    }
    const done = nodes.filter((node) => node.status === "READY" && this.touched.has(node.id)).length;
    return nodes.length > 0 ? `${status}, ${done} of ${nodes.length} nodes done` : status;
  }
}

/** Runs `work` under a live line on a terminal, or with a plain line now and then in a log. `work` prints through `print`. */
export async function withProgress<T>(
  title: string,
  api: Pick<ClusterApi, "get" | "listNodes"> | undefined,
  nodesBefore: Node[],
  work: (print: (line: string) => void) => Promise<T>,
): Promise<T> {
  const isLive = Boolean(process.stderr.isTTY) && process.env.TERM !== "dumb";
  // The spinner would otherwise take Ctrl-C for itself, through the input and through the cursor's restoration.
  const spinner = ora({ text: title, isEnabled: isLive, discardStdin: false, hideCursor: false });
  const [progress, ended, start] = [new Progress(nodesBefore), new AbortController(), performance.now()];
  let logged = { state: "", at: start };

  async function watch(): Promise<void> {
    while (await sleep(POLL_MS, true, { signal: ended.signal }).catch(() => false)) {
      const seen = api && (await Promise.all([api.get(), api.listNodes()]).catch(() => undefined));
      if (ended.signal.aborted) return;
      const [state, now] = [seen ? progress.describe(seen[0].status, seen[1]) : "status unknown", performance.now()];
      spinner.text = `${title}: ${state}, ${elapsed(now - start)} so far`;
      if (isLive || (state === logged.state && now - logged.at < LOG_EVERY_MS)) continue;
      logged = { state, at: now };
      console.error(spinner.text);
    }
  }

  if (isLive) spinner.start();
  void watch();
  try {
    return await work((line) => {
      if (STILL_WORKING.test(line)) return;
      spinner.clear();
      console.log(line);
    });
  } finally {
    ended.abort();
    spinner.stop();
  }
}

function elapsed(ms: number): string {
  const seconds = Math.round(ms / 1_000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}
