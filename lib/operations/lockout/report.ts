// What a lockout reports of one cluster: a summary before it, and the evidence after it.
import type { ClusterApi } from "../../ovh/cluster";
import type { Journal } from "./journal";
import { keyOf, keysOf, listAccounts, type LiveObject, serverTime } from "./objects";
import { listOtherSecrets } from "./other-secrets";
import { findBlockingBudgets, listRunningPods, mountedAccountOf, podsToLeave, reasonToLeave, secretsOf } from "./pods";
import type { AccountEvidence, ClusterEvidence, ClusterLockoutSummary } from "./result";
import type { AdminAccess, DeclaredTokens, LockoutCluster } from "./source";
import { listTokenSecrets } from "./token-secrets";

/** Reads what a lockout would replace and restart in one cluster. */
export async function readSummary(
  { target, identity, api }: LockoutCluster,
  { client }: AdminAccess,
  journal: Journal,
  declared: DeclaredTokens,
): Promise<Omit<ClusterLockoutSummary, "rotation" | "auditWarnings">> {
  const [accounts, liveSecrets, pods, nodes, otherSecrets, ovh] = await Promise.all([
    listAccounts(client),
    listTokenSecrets(client),
    listRunningPods(client),
    client.list<LiveObject>("/api/v1/nodes", { metadataOnly: true }),
    listOtherSecrets(client),
    api && readOvhSettings(api),
  ]);
  const tokenSecrets = new Set([...keysOf(liveSecrets), ...journal.savedKeys("secrets")]);
  const podsWithToken = pods.filter(
    (pod) => mountedAccountOf(pod) || secretsOf(pod).some((key) => tokenSecrets.has(key)),
  );
  const podsToRestart = podsWithToken.filter((pod) => !reasonToLeave(pod));
  return {
    target,
    cluster: identity,
    earlierRun: journal.earlierRun,
    startedAt: journal.startedAt,
    ovh,
    nodes: nodes.length,
    accounts: accounts.length,
    podsToRestart: podsToRestart.length,
    blockingBudgets: await findBlockingBudgets(client, podsToRestart),
    podsLeftAlone: podsToLeave(podsWithToken),
    declaredTokens: declared.credentials.map(({ name }) => name),
    tokenSecrets: undeclared([...tokenSecrets], declared),
    otherSecrets: undeclared(keysOf(otherSecrets), declared),
  };
}

/** The evidence that the cluster and the journal hold, which includes the work of an earlier run. */
export async function readEvidence(
  { target, identity }: LockoutCluster,
  { client, caFingerprint }: AdminAccess,
  journal: Journal,
  declared: DeclaredTokens,
): Promise<Omit<ClusterEvidence, "arePodsReady" | "podsLeftAlone" | "findings">> {
  const { progress, startedAt, tokenDigests } = journal;
  const uids = new Map((await listAccounts(client)).map(({ metadata }) => [keyOf(metadata), metadata.uid]));
  const renewedSecrets = keysOf(await listTokenSecrets(client)).filter((key) => key in tokenDigests);
  return {
    target,
    cluster: identity,
    startedAt,
    revokedAt: progress.revokedAt,
    finishedAt: await serverTime(client),
    caFingerprintBefore: progress.caBefore,
    caFingerprintAfter: caFingerprint,
    signingKey: progress.signingKey ?? "not checked",
    accounts: accountsIn(journal).map((account) => ({ ...account, newUid: uids.get(keyOf(account)) })),
    longestAbsenceMs: progress.longestAbsenceMs,
    tokenSecrets: undeclared(renewedSecrets, declared),
    connectionsEnded: progress.connectionsEnded ?? false,
    restartedPods: progress.restartedPods,
    otherSecrets: undeclared(keysOf(await listOtherSecrets(client)), declared),
  };
}

export function accountsIn({ progress }: Journal): AccountEvidence[] {
  return Object.entries(progress.accounts).map(([key, { oldUid, verdict = "not checked", reason }]) => {
    const [namespace, name] = key.split("/");
    return { namespace, name, oldUid, verdict, reason };
  });
}

/** Leaves out the Secrets that a deploy renews. */
function undeclared(secrets: string[], declared: DeclaredTokens): string[] {
  return secrets.filter((key) => !declared.secrets.includes(key)).sort();
}

/** These are only shown, so a missing permission does not stop the run. */
async function readOvhSettings(api: ClusterApi): Promise<ClusterLockoutSummary["ovh"]> {
  const [{ plan }, ipRestrictions, oidc] = await Promise.all([
    api.get(),
    api.getIpRestrictions().catch(() => undefined),
    api.getOidc().catch(() => undefined),
  ]);
  return { plan: plan ?? undefined, ipRestrictions, oidcIssuer: oidc?.issuerUrl };
}
