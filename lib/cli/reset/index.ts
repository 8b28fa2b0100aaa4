import { Command } from "commander";
import { demandTerminal } from "../deploy/approval";
import { addChangeOptions, type ChangeOptions } from "../deploy/options";
import { durationOption } from "../duration-option";
import { withProject } from "../../operations/project";
import { reporting } from "../proof/report";
import { chooseResets, type Selection } from "./choose";
import { Fleet, type FleetOptions } from "./fleet";
import { type Kind, ROTATION, WIPE } from "./kinds";

type Options = ChangeOptions & FleetOptions & Selection;

const WHICH = "construct path, address, stack or cluster (default: the only one)";

const ROTATE_EXAMPLES = `
  kubecreds rotate                                Rotate the project's only cluster.
  kubecreds rotate staging prod --dry-run         See what two rotations would do.
  kubecreds rotate prod --only                    Rotate now, while the rest of the stack is broken.
  kubecreds rotate --all --older-than 90d --all-stacks -y --report proof.json`;

const RESET_EXAMPLES = `
  kubecreds reset staging --dry-run               See what a wipe would lose.
  kubecreds reset staging --all-stacks            Wipe it, and deploy every stack that uses it.`;

export function rotateCommand(): Command {
  const command = new Command(ROTATION.command)
    .description("give clusters a new CA, and prove that the old kubeconfigs and tokens are refused")
    .argument("[which...]", `each ${ROTATION.construct}'s ${WHICH}`)
    .option("--all", "rotate every cluster, in the order declared")
    .addOption(durationOption("--older-than <duration>", "skip a cluster whose CA is younger than this, such as 90d"))
    .option("--only", "in an emergency: apply the rotation and its tokens, and nothing else");
  return addChangeOptions(command, ROTATE_EXAMPLES).action((wanted: string[], options: Options) =>
    run(ROTATION, wanted, options),
  );
}

export function resetCommand(): Command {
  const command = new Command(WIPE.command)
    .description("wipe a cluster: erase everything in it, and put back what the stack declares")
    .argument("[which]", `the ${WIPE.construct}'s ${WHICH}`);
  return addChangeOptions(command, RESET_EXAMPLES).action((wanted: string | undefined, options: Options) =>
    run(WIPE, wanted === undefined ? [] : [wanted], options),
  );
}

async function run(kind: Kind, wanted: string[], options: Options): Promise<void> {
  demandTerminal(kind.name, options);
  await reporting(kind.command, options.report, (entries) =>
    withProject(options, (project) =>
      new Fleet(project, chooseResets(kind, project.stacks, wanted, options), options, entries).run(),
    ),
  );
}
