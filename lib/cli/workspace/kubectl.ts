import { spawnSync } from "node:child_process";

export interface ClusterChoice {
  /** A file, or a list of them as in KUBECONFIG. */
  readonly kubeconfig: string;
  readonly context?: string;
}

/** Runs kubectl, which every Open OnDemand host has, and which knows each way of signing in and each kind. */
export class Kubectl {
  constructor(private readonly cluster: ClusterChoice) {
    // With a missing or empty kubeconfig, any other command would go on to try localhost:8080.
    try {
      this.run(["config", "view", "--minify"]);
    } catch (error) {
      throw new Error(`cannot use the kubeconfig ${cluster.kubeconfig}: ${(error as Error).message}`);
    }
  }

  /** Objects go through standard input, so that no Secret shows in the list of processes. */
  public run(args: string[], objects?: object[]): string {
    const { kubeconfig, context } = this.cluster;
    const { status, stdout, stderr, error } = spawnSync(
      "kubectl",
      [...args, ...(context === undefined ? [] : [`--context=${context}`]), ...(objects ? ["--filename=-"] : [])],
      {
        env: { ...process.env, KUBECONFIG: kubeconfig },
        input: objects && JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }),
        encoding: "utf8",
      },
    );
    if ((error as NodeJS.ErrnoException)?.code === "ENOENT") throw new Error("kubectl is not on PATH. Install it.");
    if (status !== 0) throw new Error(stderr?.trim() || `kubectl failed (${error?.message ?? status}).`);
    return stdout;
  }
}
