import { Command } from "commander";
import { titleOf } from "../operations/pipeline/result";
import { rotate, wipe } from "../operations/reset";
import type { ResetSummary } from "../operations/reset/summary";
import { ROTATION, WIPE } from "../operations/reset/target";
import { addChangeOptions, type ChangeFlags, type Presentation, runChange } from "./change/command";
import { durationOption } from "./duration-option";
import { summarizeResets } from "./reset-summary";
import { addSourceOptions, withSource } from "./source";
import { counted } from "./text";

const WHICH = "construct path, address, stack or cluster (default: the only one)";

const ROTATE_EXAMPLES = `
  kubecreds rotate                                Rotate the project's only cluster.
  kubecreds rotate staging prod --dry-run         See what two rotations would do.
  kubecreds rotate prod --only                    Rotate now, while the rest of the stack is broken.
  kubecreds rotate --cluster prod                 Rotate a cluster that is in no project.
  kubecreds rotate --terraform infra              Rotate the cluster of a plain root module.
  kubecreds rotate --all --older-than 90d --all-stacks -y --report proof.json`;

const WIPE_EXAMPLES = `
  kubecreds wipe staging --dry-run                See what a wipe would lose.
  kubecreds wipe staging --all-stacks             Wipe it, and deploy every stack that uses it.`;

export function rotateCommand(): Command {
  const command = new Command(ROTATION.command)
    .description("give clusters a new CA, and prove that the old kubeconfigs and tokens are refused")
    .argument("[which...]", `each ${ROTATION.construct}'s ${WHICH}`)
    .option("--all", "rotate every cluster, in the order declared")
    .addOption(durationOption("--older-than <duration>", "skip a cluster whose CA is younger than this, such as 90d"))
    .option("--only", "in an emergency: apply the rotation and its tokens, and nothing else");
  return addChangeOptions(addSourceOptions(command), ROTATE_EXAMPLES).action((targets: string[], flags: ChangeFlags) =>
    runChange(flags, presentation(ROTATION.command, ROTATION.name, flags), (terminal) =>
      rotate({ ...withSource(flags), ...terminal, targets }),
    ),
  );
}

/** The same command, under the name that it was released with. */
export function resetCommand(): Command {
  return wipeCommand("reset");
}

export function wipeCommand(name = WIPE.command): Command {
  const command = new Command(name)
    .description("wipe a cluster: erase everything in it, and put back what the stacks declare")
    .argument("[which]", `the ${WIPE.construct}'s ${WHICH}`);
  return addChangeOptions(command, WIPE_EXAMPLES).action((target: string | undefined, flags: ChangeFlags) =>
    runChange(flags, presentation(name, WIPE.name, flags), (terminal) => wipe({ ...flags, ...terminal, target })),
  );
}

function presentation(command: string, noun: string, flags: ChangeFlags): Presentation<ResetSummary> {
  return {
    command,
    noun,
    summarize: (summaries) => summarizeResets(summaries, flags),
    question(summaries) {
      const [{ kind, cluster }] = summaries;
      if (kind === "wipe") return { text: "Wipe this cluster?", answer: (cluster.name ?? cluster.id).trim() };
      const clusters = summaries.length > 1 ? counted(summaries.length, "cluster") : "this cluster";
      return {
        text: summaries.some(({ sendsReset }) => sendsReset) ? `Rotate ${clusters}?` : "Finish that?",
        answer: "yes",
      };
    },
    achieved({ target, stacksToDeploy = [] }, summaries) {
      const { cluster, sendsReset, stack } = summaries.find((summary) => summary.target === target) as ResetSummary;
      if (sendsReset) return `The ${noun} of ${titleOf(cluster)} is done`;
      const mayBeRunning = stacksToDeploy.some((pending) => pending.stack === stack);
      return `The earlier ${noun} of ${titleOf(cluster)} ${mayBeRunning ? "was sent" : "is done"}`;
    },
  };
}
