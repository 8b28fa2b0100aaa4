import { auditCluster } from "../audit";
import { inProject } from "../audit/baseline-file";
import { throughFile } from "../audit/credentials";
import { type ChangeOptions, runPipeline } from "../pipeline/run";
import { emptyProject, lockoutSourceAtOvh } from "../sources/no-project";
import { refuseMixedSources, type SourceOptions } from "../sources/options";
import { withDeclarations } from "../sources/root-module";
import type { LockoutSettings, RunContext } from "./cluster-lockout";
import { Lockout } from "./operation";
import { type ProjectSelection, ProjectSource } from "./project-source";
import type { LockoutResult, LockoutSummary } from "./result";
import { accessThrough, type LockoutSource, withoutDeclarations } from "./source";

export { UnfinishedLockoutError } from "./operation";
export {
  type AccountEvidence,
  type ClusterEvidence,
  type ClusterLockoutSummary,
  type LockoutOutcome,
  type LockoutResult,
  type LockoutSummary,
  UnexplainedAccessError,
} from "./result";

export interface LockoutOptions
  extends
    Omit<ChangeOptions<LockoutSummary>, "allStacks">,
    Omit<ProjectSelection, "includeOtherChanges" | "approveOtherChanges" | "stack" | "directory" | "dryRun">,
    LockoutSettings,
    SourceOptions {}

/**
 * Ends every client certificate and service-account token of some clusters, and then renews those that are declared.
 * After an interruption, the same call finishes the job.
 */
export async function lockout(options: LockoutOptions): Promise<LockoutResult> {
  const { kubeconfig, context, keepCa, targets = [], all, stack, ovhCluster, rootModule } = options;
  refuseMixedSources(options);
  if (context !== undefined && kubeconfig === undefined) {
    throw new Error("--context chooses within a file. Give --kubeconfig too.");
  }
  if (kubeconfig !== undefined && !keepCa) {
    throw new Error(
      "A kubeconfig gives no way to rotate the CA, so --kubeconfig needs --keep-ca. Client certificates will still " +
        "work. For a cluster on OVH, leave --kubeconfig out.",
    );
  }
  if (ovhCluster !== undefined) {
    return runLockout(await lockoutSourceAtOvh(ovhCluster, options), options, emptyProject(options));
  }
  if (kubeconfig === undefined || targets.length > 0 || all || (stack ?? rootModule) !== undefined) {
    return withDeclarations(options, async (project) =>
      runLockout(await ProjectSource.open(project, options), options, project),
    );
  }
  return runLockout(sourceOfFile(kubeconfig, options), options, emptyProject(options));
}

/** A lockout of the clusters of any source. */
export async function runLockout(
  source: LockoutSource,
  options: ChangeOptions<LockoutSummary> & LockoutSettings,
  run: RunContext,
): Promise<LockoutResult> {
  const operation = new Lockout(source, options, run);
  const result = await runPipeline(run, [operation], options);
  return { ...result, outcome: operation.outcome };
}

function sourceOfFile(file: string, { context, baseline, directory, signal }: LockoutOptions): LockoutSource {
  const { client } = throughFile(inProject(file, directory), context);
  const audited = throughFile(inProject(file, directory), context, signal);
  return withoutDeclarations([
    {
      target: file,
      identity: { id: client.server.host },
      connect: async () => accessThrough(client),
      audit: () =>
        auditCluster({ name: file, ...audited, auditArguments: audited.kubectlFlags, signal }, { baseline, directory }),
    },
  ]);
}
