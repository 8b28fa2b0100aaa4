import { tmpdir } from "node:os";
import { join } from "node:path";
import { temporaryFolder } from "../../lib/emulator/tools/processes";
import { auditCluster, type ClusterAuditOptions } from "../../lib/operations/audit";
import type { ProgressEvent } from "../../lib/operations/events";
import { runLockout } from "../../lib/operations/lockout";
import { listAccounts, unless } from "../../lib/operations/lockout/objects";
import { awaitEarlierRotation, connectAsAdmin } from "../../lib/operations/lockout/ovh";
import { withoutDeclarations } from "../../lib/operations/lockout/source";
import type { Subject } from "./subject";

/** Runs a real lockout on the cluster, whose only workloads are OVH's add-ons. */
export async function probeLockout(
  { api, findings }: Pick<Subject, "api" | "findings">,
  settleMs: number,
  signal: AbortSignal,
  log: (line: string) => void,
): Promise<void> {
  const { client, caFingerprint } = await connectAsAdmin(api);
  // An emulator without control planes has no accounts.
  if (!(await unless([404], listAccounts(client)))) return;

  const folder = await temporaryFolder(join(tmpdir(), "kubecreds-live-"));
  try {
    const baseline = join(folder.path, "baseline.yaml");
    const audit = async (options: ClusterAuditOptions = {}): ReturnType<typeof auditCluster> =>
      auditCluster({ name: api.kubeId, client: (await connectAsAdmin(api)).client, signal }, { baseline, ...options });
    await audit({ accept: true });
    const rotate = async (): Promise<void> => {
      await api.resetKubeconfig();
      await awaitEarlierRotation(api, caFingerprint, signal, settleMs);
    };
    const cluster = { target: api.kubeId, identity: { id: api.kubeId }, api, audit, rotate };
    const source = withoutDeclarations([{ ...cluster, connect: () => connectAsAdmin(api) }]);
    const progress = (event: ProgressEvent): void => void (event.type === "step" && log(`  ${event.message}`));
    const options = { approve: async () => true, journalFolder: folder.path, settleMs };
    const { outcome } = await runLockout(source, options, { signal, progress });
    if (!outcome) throw new Error("The lockout did not run.");

    const [{ signingKey, accounts, restartedPods, arePodsReady, connectionsEnded }] = outcome.clusters;
    if (signingKey === "renewed") findings.note("serviceAccountKeyAfterKubeconfigReset", "new");
    if (signingKey === "kept") findings.note("serviceAccountKeyAfterKubeconfigReset", "kept");
    if (signingKey !== "renewed") {
      const areReplaced = accounts.every(({ oldUid, newUid }) => newUid && newUid !== oldUid);
      findings.note("everyAccountCanBeReplaced", areReplaced);
      findings.note("restartEndsWatches", connectionsEnded);
    }
    if (restartedPods.length > 0 || !arePodsReady) findings.note("podsComeBackAfterLockout", arePodsReady);
    if (outcome.problems?.length) throw new Error(outcome.problems.join("\n"));
  } finally {
    await folder.remove();
  }
}
