import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { chooseReset } from "./choose";
import { Interruption } from "./interruption";
import { type Kind, ROTATION, WIPE } from "./kinds";
import { loadStacks, type SynthOptions } from "./project";
import { type ApprovalOptions, DeployMustFollowError, ResetRun } from "./run";
import { findEngine, Terraform, variableArguments, type VariableOptions } from "./terraform";

const DEPLOY_MUST_FOLLOW_STATUS = 2;

interface Options extends SynthOptions, VariableOptions, ApprovalOptions {
  readonly stack?: string;
}

export function rotateCommand(): Command {
  return commandFor(ROTATION);
}

export function resetCommand(): Command {
  return commandFor(WIPE);
}

function commandFor(kind: Kind): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return new Command(kind.command)
    .description(kind.description)
    .argument("[which]", `the ${kind.construct}'s construct path, address, stack or cluster (default: the only one)`)
    .option("--stack <name>", "look in this stack only")
    .option("-y, --yes", "apply without asking")
    .option("--include-other-changes", "also apply the stack's changes that are unrelated to the reset")
    .option("--var <name=value>", "set a Terraform variable (repeatable)", collect)
    .option("--var-file <file>", "read Terraform variables from a file (repeatable)", collect)
    .option("--skip-synth", "use the stacks that are already synthesized")
    .option("-a, --app <command>", "the command that runs the app (default: as in cdktf.json)")
    .addOption(
      new Option("-o, --output <folder>", "where the stacks go (default: as in cdktf.json)").env("CDKTF_OUTPUT"),
    )
    .action((wanted: string | undefined, options: Options) =>
      Interruption.during((interruption) => run(kind, wanted, options, interruption)),
    );
}

async function run(
  kind: Kind,
  wanted: string | undefined,
  options: Options,
  interruption: Interruption,
): Promise<void> {
  if (!options.yes && !process.stdin.isTTY) {
    throw new Error(`There is no terminal on which to confirm the ${kind.noun}. Give --yes to go on without asking.`);
  }
  const [engine, variables] = [findEngine(), variableArguments(options)];
  const reset = chooseReset(kind, await loadStacks(options, interruption), wanted, options.stack);

  // A plan holds the values of sensitive variables, so it stays in a private folder.
  const planFolder = mkdtempSync(join(tmpdir(), "kubecreds-plan-"));
  try {
    const terraform = new Terraform(engine, reset.stack, variables, planFolder, interruption);
    await new ResetRun(reset, terraform, options, interruption.signal).run();
  } catch (error) {
    if (error instanceof DeployMustFollowError) process.exitCode = DEPLOY_MUST_FOLLOW_STATUS;
    throw error;
  } finally {
    rmSync(planFolder, { recursive: true, force: true });
  }
}
