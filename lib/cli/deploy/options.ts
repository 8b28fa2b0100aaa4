import type { Command } from "commander";
import { addProjectOptions, type ProjectOptions } from "../../operations/project";
import type { Consent } from "./approval";

export interface ChangeOptions extends ProjectOptions, Consent {
  readonly report?: string;
}

const EXIT_STATUSES = `
Exit status:
  0  Done. Whatever could not be checked is marked "not checked".
  1  Refused, declined or failed. The message says what happened to the cluster.
  2  Done, but a deploy must follow. The message names the stacks.
  3  Done, but a credential that should be dead still works.`;

/** Adds the flags and the help that `rotate`, `reset` and `revoke` share. */
export function addChangeOptions(command: Command, examples: string): Command {
  command
    .option("-y, --yes", "apply without asking")
    .option("--dry-run", "show what would happen, and change nothing")
    .option("--show-plan", "also print Terraform's full plan")
    .option("--all-stacks", "also deploy the other stacks that must follow")
    .option("--include-other-changes", "also apply changes that are unrelated")
    .option("--report <file>", "write the proof to this file, as JSON");
  return addProjectOptions(command).addHelpText("after", `\nExamples:${examples}\n${EXIT_STATUSES}`);
}
