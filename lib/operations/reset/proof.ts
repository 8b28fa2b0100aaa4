import type { Outcome, PendingStack } from "../pipeline/result";
import type { HeldCredential, MissingCredential } from "../proof/credentials";
import { checkSample, type SampleToken } from "../proof/other-tokens";
import { CredentialChecker } from "../proof/verdicts";
import { adminClient, type ClusterSnapshot, takeSnapshot } from "./cluster";
import { isIssuedUnder } from "./stacks-using-cluster";
import { type ResetTarget, WIPE } from "./target";

/** What was collected before a reset, and what is known of the deploys after it. */
export interface ResetEvidence {
  readonly reset: ResetTarget;
  readonly before: ClusterSnapshot;
  readonly tokens: HeldCredential[];
  /** Only a rotation has one. */
  readonly sample?: SampleToken | MissingCredential;
  readonly pending: PendingStack[];
  /** Whether an earlier run sent the reset, so that some of what was collected may be new already. */
  readonly wasSentEarlier: boolean;
  /** Whether the tokens of this stack should be dead by now, so that their refusal is worth waiting for. */
  expectsRefusal(stack?: string): boolean;
}

/** Presents the old credentials to the API server. */
export async function proveReset(evidence: ResetEvidence, signal: AbortSignal): Promise<Outcome> {
  const { reset, before, sample, pending } = evidence;
  const after = await takeSnapshot(reset.cluster);
  const { admin } = after;
  const checker = await CredentialChecker.open(async () => {
    if (!admin) throw after.error;
    return { server: admin, current: admin };
  }, signal);
  const expectsRefusal = ({ stack }: HeldCredential): boolean => stack !== undefined && evidence.expectsRefusal(stack);
  const outcome = {
    caFingerprintBefore: reset.earlier?.caFingerprintBefore ?? before.admin?.caFingerprint,
    caFingerprintAfter: admin?.caFingerprint,
    credentials: await checker.check(oldCredentials(evidence, after), expectsRefusal),
    otherTokens: sample && (await checkSample(sample, checker, admin && adminClient(admin))),
    stacksToDeploy: pending,
    manualSteps: reset.manualSteps?.length ? reset.manualSteps : undefined,
  };
  reset.close?.();
  return outcome;
}

function oldCredentials(
  { reset, before, tokens, wasSentEarlier }: ResetEvidence,
  { admin }: ClusterSnapshot,
): HeldCredential[] {
  const hasSameCa = admin !== undefined && admin.caFingerprint === before.admin?.caFingerprint;
  const missingBecause = before.admin ? "it was replaced before this run" : (before.error?.message ?? "");
  const certificate: HeldCredential = {
    name: "admin certificate",
    kind: "certificate",
    secret: !before.admin || (wasSentEarlier && hasSameCa) ? { missingBecause } : before.admin,
    keptBecause:
      reset.kind === WIPE && hasSameCa ? 'the wipe kept the CA: run "npx kubecreds rotate" to end it' : undefined,
  };
  const isNew = (token: HeldCredential): boolean =>
    wasSentEarlier && admin !== undefined && isIssuedUnder(token, admin);
  return [certificate, ...tokens.filter((token) => !isNew(token))];
}
