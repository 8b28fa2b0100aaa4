import { OperationError, type PlannedChange } from "../errors";
import type { Project, ProjectOptions } from "../project";
import {
  type ClusterIdentity,
  type OperationResult,
  type Outcome,
  statusOf,
  type TargetResult,
  unexplainedSurvivors,
} from "./result";

/** How far an operation may go. */
export interface ChangeOptions<Summary> extends ProjectOptions {
  /** Asked once, after every check and before any change. Nothing is changed unless it gives true. */
  readonly approve: (summaries: Summary[]) => Promise<boolean>;
  /** Stops after the checks. @default false */
  readonly dryRun?: boolean;
  /** Also deploys the other stacks that must follow. @default - they are only listed */
  readonly allStacks?: boolean;
  /** Also applies the unrelated changes that the summaries list. @default - any such change stops the operation */
  readonly includeOtherChanges?: boolean;
  /** With `includeOtherChanges`, asked about unrelated changes that are found after the approval. @default - no */
  readonly approveOtherChanges?: (changes: PlannedChange[]) => Promise<boolean>;
}

/** What a check has found: something to approve, or a reason to leave the target alone. */
export type Checked<Summary> = { readonly summary: Summary } | { readonly skipBecause: string };

/** One rotation, wipe, revocation or lockout, in the steps that the pipeline takes. */
export interface Operation<Summary> {
  /** The construct's path. */
  readonly target: string;
  /** Known once `check` has begun. */
  readonly cluster?: ClusterIdentity;
  /** Changes nothing, and throws for whatever would stop `apply`. */
  check(): Promise<Checked<Summary>>;
  /** Throws unless the change itself was made. What is left over after that belongs in the outcome. */
  apply(): Promise<void>;
  verify(): Promise<Outcome>;
}

/** Checks every operation, asks once, and then applies and verifies each in turn until one does not end well. */
export async function runPipeline<Summary>(
  project: Pick<Project, "signal" | "progress">,
  operations: Operation<Summary>[],
  { approve, dryRun }: ChangeOptions<Summary>,
): Promise<OperationResult<Summary>> {
  const targets = operations.map(({ target }): TargetResult => ({ target, result: "not reached" }));
  const record = (index: number, changes: Partial<TargetResult>): void => {
    const { target, cluster } = operations[index];
    targets[index] = { ...targets[index], target, cluster, ...changes };
    project.progress({ type: "target", index, result: targets[index] });
  };
  const recordingFailure = <T>(index: number, step: () => Promise<T>): Promise<T> =>
    step().catch((error: Error) => {
      record(index, { result: "failed", note: error.message.split("\n")[0] });
      throw error;
    });
  for (const index of operations.keys()) record(index, {});

  const approved = new Map<number, Summary>();
  for (const [index, operation] of operations.entries()) {
    const checked = await recordingFailure(index, () => operation.check());
    if ("summary" in checked) approved.set(index, checked.summary);
    record(index, "summary" in checked ? {} : { result: "skipped", note: checked.skipBecause });
  }
  const summaries = [...approved.values()];
  if (dryRun) {
    for (const index of approved.keys()) record(index, { result: "planned" });
    return { status: "planned", summaries, targets };
  }

  project.signal.throwIfAborted();
  if (summaries.length > 0 && (await approve(summaries)) !== true) {
    throw new OperationError("declined", "Declined: the plan was not applied.");
  }

  for (const index of approved.keys()) {
    project.signal.throwIfAborted();
    record(index, { startedAt: new Date().toISOString() });
    const outcome = await recordingFailure(index, async () => {
      await operations[index].apply();
      return operations[index].verify();
    });
    const status = statusOf(outcome);
    const result = status === "done" ? "done" : "incomplete";
    record(index, { ...outcome, result, note: noteOn(outcome), finishedAt: new Date().toISOString() });
    if (status !== "done") return { status, summaries, targets };
  }
  return { status: "done", summaries, targets };
}

function noteOn(outcome: Outcome): string | undefined {
  const status = statusOf(outcome);
  const survivors = unexplainedSurvivors(outcome).map(({ name }) => name);
  if (status === "check-failed") return outcome.problems?.[0] ?? `these still work: ${survivors.join(", ")}`;
  if (status === "deploy-must-follow") return "a deploy must follow";
  const unchecked = outcome.credentials.filter(({ verdict }) => verdict === "not checked").length;
  return unchecked > 0 ? `${unchecked} of the old credentials not checked` : undefined;
}
