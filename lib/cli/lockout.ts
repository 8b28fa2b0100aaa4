import { Command } from "commander";
import { renderProblems } from "../audit/report";
import { printable } from "../audit/text";
import { lockout, type LockoutOutcome, type LockoutSummary, UnexplainedAccessError } from "../operations/lockout";
import type { TargetResult } from "../operations/pipeline/result";
import { type ChangeFlags, type Presentation, runChange } from "./change/command";
import { describeLockout, endingOfLockout, summarizeLockout } from "./lockout-text";
import { addProjectOptions } from "./project";
import { addSourceOptions, withSource } from "./source";

const HELP = `
Examples:
  kubecreds lockout --dry-run                     See what a lockout of the project's only cluster would do.
  kubecreds lockout prod staging --report lockout.json
  kubecreds lockout --cluster prod                Lock out of a cluster that is in no project.
  kubecreds lockout --kubeconfig admin.yaml --keep-ca

Exit status:
  0  Done. No old token works, and no old certificate unless --keep-ca was given.
  1  Refused, declined or cut short. Once it has begun, the same command finishes it.
  2  The old credentials are dead, but a deploy must follow.
  3  The audit found something, or an account, a Secret or a pod is left to deal with.`;

export function lockoutCommand(): Command {
  const command = new Command("lockout")
    .description("end every certificate and service-account token that a former admin may hold")
    .argument("[which...]", "each cluster's name, id, stack or construct path (default: the only one)")
    .option("--all", "take every cluster of the project")
    .option("-y, --yes", "go on without asking")
    .option("--dry-run", "run every check, show what would happen, and change nothing")
    .option("--report <file>", "write the evidence to this file, as JSON")
    .option("--baseline <file>", "what the audit accepts (default: kubecreds-baseline.<cluster's path>.yaml)")
    .option("--keep-ca", "leave the rotation out, so that client certificates still work")
    .option("--kubeconfig <file>", "with --keep-ca, sign in with this file; without [which], no project is read")
    .option("--context <name>", "the file's context (default: its current one)")
    .option("--include-other-changes", "also apply changes that are unrelated");
  return addProjectOptions(addSourceOptions(command))
    .addHelpText("after", HELP)
    .action((targets: string[], flags: ChangeFlags) =>
      runChange(flags, presentation(), (terminal) =>
        lockout({ ...withSource(flags), ...terminal, targets }).catch((error: unknown) => {
          if (!(error instanceof UnexplainedAccessError)) throw error;
          for (const report of error.reports) {
            console.log(`\n${[renderProblems(report), ...report.warnings.map(printable)].join("\n\n")}\n`);
          }
          console.error(`error: ${error.message}`);
          return { status: "check-failed", summaries: [], targets: [] };
        }),
      ),
    );
}

function presentation(): Presentation<LockoutSummary> {
  let approved: LockoutSummary;
  const outcomeOf = (result: TargetResult): LockoutOutcome => result as TargetResult & LockoutOutcome;
  return {
    command: "lockout",
    noun: "lockout",
    summarize: ([summary]) => summarizeLockout((approved = summary)),
    question: () => ({ text: "Lock out?", answer: "yes" }),
    achieved: () => "The lockout is done",
    describe: (result) => describeLockout(outcomeOf(result)),
    ending: (result) => endingOfLockout(outcomeOf(result), approved),
  };
}
