import { Command } from "commander";
import { addProjectOptions, type Project, type ProjectOptions, withProject } from "../project";
import { chooseReset } from "./choose";
import { type Kind, ROTATION, WIPE } from "./kinds";
import { type ApprovalOptions, ResetJob } from "./run";

type Options = ProjectOptions & ApprovalOptions;

export function rotateCommand(): Command {
  return commandFor(ROTATION);
}

export function resetCommand(): Command {
  return commandFor(WIPE);
}

function commandFor(kind: Kind): Command {
  const command = new Command(kind.command)
    .description(kind.description)
    .argument("[which]", `the ${kind.construct}'s construct path, address, stack or cluster (default: the only one)`)
    .option("-y, --yes", "apply without asking")
    .option("--include-other-changes", "also apply the stack's changes that are unrelated to the reset");
  return addProjectOptions(command).action((wanted: string | undefined, options: Options) => {
    if (!options.yes && !process.stdin.isTTY) {
      throw new Error(`There is no terminal on which to confirm the ${kind.noun}. Give --yes to go on without asking.`);
    }
    return withProject(options, (project: Project) => {
      const reset = chooseReset(kind, project.stacks, wanted, options.stack);
      return new ResetJob(reset, project.terraform(reset.stack), options, project.signal).run();
    });
  });
}
