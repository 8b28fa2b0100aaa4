import type { CdkProgram } from "../project/stacks";
import { type Answer, type CredentialVerdict, isFailure } from "../proof/verdicts";

export interface ClusterIdentity {
  /** OVH's id or, for any other cluster, the API server's URL. */
  readonly id: string;
  readonly name?: string;
}

/** A stack that has yet to catch up with a change. */
export interface PendingStack {
  /** Empty if no project was read, so that its name is not known. */
  readonly stack: string;
  readonly reason: string;
  /** What deploys it, if it is not a stack of the cdktf project that the run has read. */
  readonly command?: string;
  /** What deploys the stacks of that project. */
  readonly cdkProgram?: CdkProgram;
  /** What stopped its deploy, if one was tried. */
  readonly cause?: Error;
}

/** What an operation has achieved. It holds no secret. */
export interface Outcome {
  readonly caFingerprintBefore?: string;
  readonly caFingerprintAfter?: string;
  readonly credentials: CredentialVerdict[];
  /** What became of the tokens of accounts that the project does not manage. Only a rotation finds that out. */
  readonly otherTokens?: Answer;
  readonly stacksToDeploy: PendingStack[];
  /** What the user may have to do by hand, as lines of text. */
  readonly manualSteps?: string[];
  /** Anything else that the verification found, and that no deploy will mend. Each is a sentence. */
  readonly problems?: string[];
}

/** How far a run has come with one cluster or account. */
export interface TargetResult extends Partial<Outcome> {
  /** The construct's path. */
  readonly target: string;
  readonly cluster?: ClusterIdentity;
  readonly result: "done" | "skipped" | "planned" | "incomplete" | "failed" | "not reached";
  /** What was done, or why it was skipped or failed. */
  readonly note?: string;
  readonly startedAt?: string;
  readonly finishedAt?: string;
}

/**
 * - `done`: every target is done or skipped.
 * - `planned`: a dry run found nothing in the way.
 * - `deploy-must-follow`: the change was made, but the `stacksToDeploy` have not caught up.
 * - `check-failed`: the change was made, but something that should have ended has not, and no deploy will end it.
 */
export type OperationStatus = "done" | "planned" | "deploy-must-follow" | "check-failed";

export interface OperationResult<Summary> {
  readonly status: OperationStatus;
  /** What was approved or, in a dry run, what would be asked. */
  readonly summaries: Summary[];
  readonly targets: TargetResult[];
}

/** The credentials that still work although they should not, and whose stack is not waiting for a deploy. */
export function unexplainedSurvivors({ credentials, stacksToDeploy }: Outcome): CredentialVerdict[] {
  const pending = new Set<string | undefined>(stacksToDeploy.map(({ stack }) => stack));
  return credentials.filter((credential) => isFailure(credential) && !pending.has(credential.stack));
}

export function statusOf(outcome: Outcome): OperationStatus {
  if (unexplainedSurvivors(outcome).length > 0 || outcome.problems?.length) return "check-failed";
  return outcome.stacksToDeploy.length > 0 ? "deploy-must-follow" : "done";
}

export function titleOf({ id, name }: ClusterIdentity): string {
  return name ? `cluster ${JSON.stringify(name)} (${id})` : `cluster ${id}`;
}
