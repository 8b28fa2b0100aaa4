import { createInterface } from "node:readline";
import type { Command } from "commander";
import { printable } from "../../audit/text";
import { listChanges, NOTHING_CHANGED, type PlannedChange } from "../../operations/errors";
import type { ProgressEvent } from "../../operations/events";
import type { OperationResult, OperationStatus, TargetResult } from "../../operations/pipeline/result";
import type { ChangeOptions } from "../../operations/pipeline/run";
import { CHECK_FOUND_SOMETHING, DEPLOY_MUST_FOLLOW, FAILED, printProgramOutput } from "../exit";
import { addProjectOptions, inTerminal, type TerminalOptions } from "../project";
import { sourceArguments, type SourceFlags } from "../source";
import { columns } from "../text";
import { describeEnding, describeProof } from "./outcome";
import { checkWritable, writeReport } from "./report";

/** The flags that `addChangeOptions` adds. */
export interface ChangeFlags extends Omit<ChangeOptions<unknown>, "approve">, SourceFlags {
  readonly yes?: boolean;
  readonly showPlan?: boolean;
  readonly report?: string;
  readonly verbose?: boolean;
}

/** The callbacks and signals that the command gives an operation. */
export type TerminalChangeOptions<Summary> = TerminalOptions &
  Pick<ChangeOptions<Summary>, "approve" | "approveOtherChanges">;

/** How a command puts one kind of operation into words. */
export interface Presentation<Summary> {
  /** As the report has it. */
  readonly command: string;
  /** Such as "rotation". */
  readonly noun: string;
  summarize(summaries: Summary[]): string;
  question(summaries: Summary[]): Question;
  /** What was achieved for a target, as a sentence without its full stop. */
  achieved(result: TargetResult, summaries: Summary[]): string;
  /** What is shown for a target that has been verified. @default - the proof, and then how it ended */
  describe?(result: TargetResult): string;
  /** The last words on a target. @default - what was `achieved`, and the deploy that must follow */
  ending?(result: TargetResult): string;
}

const EXIT_STATUSES: Record<OperationStatus, number> = {
  done: 0,
  planned: 0,
  "deploy-must-follow": DEPLOY_MUST_FOLLOW,
  "check-failed": CHECK_FOUND_SOMETHING,
};

const EXIT_HELP = `
Exit status:
  0  Done. Whatever could not be checked is marked "not checked".
  1  Refused, declined or failed. The message says what happened to the cluster.
  2  Done, but a deploy must follow. The message names the stacks.
  3  Done, but a credential that should be dead still works.`;

/** Adds the flags and the help that `rotate`, `wipe` and `revoke` share. */
export function addChangeOptions(command: Command, examples: string): Command {
  command
    .option("-y, --yes", "apply without asking")
    .option("--dry-run", "run every check, show what would happen, and change nothing")
    .option("--show-plan", "also print Terraform's full plan")
    .option("--all-stacks", "also deploy the other stacks that must follow")
    .option("--include-other-changes", "also apply changes that are unrelated")
    .option("--report <file>", "write the proof to this file, as JSON");
  return addProjectOptions(command).addHelpText("after", `\nExamples:${examples}\n${EXIT_HELP}`);
}

/** Runs an operation in the terminal: its progress, summary, question, proof, report and exit status. */
export async function runChange<Summary>(
  flags: ChangeFlags,
  presentation: Presentation<Summary>,
  operate: (terminal: TerminalChangeOptions<Summary>) => Promise<OperationResult<Summary>>,
): Promise<void> {
  demandTerminal(presentation.noun, flags);
  if (flags.report !== undefined) checkWritable(flags.report);
  const startedAt = new Date().toISOString();
  const targets: TargetResult[] = [];
  let shown: Summary[] = [];
  let exitStatus = FAILED;

  const show = (summaries: Summary[]): void => {
    shown = summaries;
    if (summaries.length > 0) console.log(presentation.summarize(summaries));
  };
  const onTarget = (index: number, result: TargetResult): void => {
    targets[index] = result;
    if (result.result === "skipped") console.log(printable(`Skipped ${result.target}: ${result.note}.`));
    if (!result.finishedAt) return;
    for (const { cause } of result.stacksToDeploy ?? []) printProgramOutput(cause);
    console.log(`\n${presentation.describe?.(result) ?? describeProof(result, sourceArguments(flags))}\n`);
    const pointsToLockout = result.otherTokens !== undefined && result.otherTokens.verdict !== "refused";
    // The values may be secret, so the suggested command leaves them out.
    if (pointsToLockout && (flags.var || flags.varFile)) console.log("Give that command the same variables.\n");
    const ending =
      presentation.ending?.(result) ??
      describeEnding(result, presentation.achieved(result, shown), sourceArguments(flags));
    if (result.result === "done") console.log(ending);
    else console.error(`error: ${ending}`);
  };

  try {
    const { status, summaries } = await inTerminal(flags, (terminal) => {
      const confirm = async (question: Question): Promise<boolean> => flags.yes || ask(question, terminal.signal);
      return operate({
        ...terminal,
        onProgress(event: ProgressEvent) {
          terminal.onProgress(event);
          if (event.type === "target") onTarget(event.index, event.result);
        },
        approve(all: Summary[]) {
          show(all);
          return confirm(presentation.question(all));
        },
        approveOtherChanges(changes: PlannedChange[]) {
          console.log(
            printable(`These unrelated changes in stack ${changes[0].stack} go along:${listChanges(changes)}`),
          );
          return confirm({ text: "Apply them?", answer: "yes" });
        },
      });
    });
    if (status === "planned") {
      show(summaries);
      console.log(`This was a dry run. ${NOTHING_CHANGED}`);
    }
    process.exitCode = exitStatus = EXIT_STATUSES[status];
  } finally {
    if (targets.length > 1) console.log(`\n${table(presentation.noun, targets)}`);
    if (flags.report !== undefined)
      await writeReport(flags.report, { command: presentation.command, startedAt, exitStatus, targets });
  }
}

function table(noun: string, targets: TargetResult[]): string {
  const rows = targets.map(({ target, cluster, result, note = "" }) => [
    cluster?.name ?? cluster?.id ?? "-",
    target,
    result,
    result === "failed" ? "see below" : note,
  ]);
  return printable(columns([["CLUSTER", noun.toUpperCase(), "RESULT", ""], ...rows]));
}

/** Refuses before any work is done, where nobody could answer the question. */
function demandTerminal(noun: string, { yes, dryRun }: { yes?: boolean; dryRun?: boolean }): void {
  if (yes || dryRun || process.stdin.isTTY) return;
  throw new Error(`There is no terminal on which to confirm the ${noun}. Give --yes to go on without asking.`);
}

export interface Question {
  readonly text: string;
  /** The one answer that means yes. */
  readonly answer: string;
}

/** Asks on the terminal. Any other answer, or the end of input, is a no. */
async function ask({ text, answer }: Question, signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  process.stderr.write(`${text} Type ${JSON.stringify(answer)} to go on: `);
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  return value?.trim() === answer;
}
