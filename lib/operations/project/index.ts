import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { ExitError } from "./exit";
import { Interruption } from "./interruption";
import { loadStacks, type Stack, type SynthOptions } from "./stacks";
import { findEngine, Terraform, variableArguments, type VariableOptions } from "./terraform";

export interface ProjectOptions extends SynthOptions, VariableOptions {
  readonly stack?: string;
}

/** The synthesized cdktf project in the current folder. */
export interface Project {
  readonly stacks: Stack[];
  /** Aborts at the first Ctrl-C, SIGTERM or SIGHUP. */
  readonly signal: AbortSignal;
  terraform(stack: Stack): Terraform;
}

/** Adds the flags of `ProjectOptions`. `outputFlags` is for a command that needs `-o` for itself. */
export function addProjectOptions(command: Command, outputFlags = "-o, --output <folder>"): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return command
    .option("--stack <name>", "look in this stack only")
    .option("--var <name=value>", "set a Terraform variable (repeatable)", collect)
    .option("--var-file <file>", "read Terraform variables from a file (repeatable)", collect)
    .option("--skip-synth", "use the stacks that are already synthesized")
    .option("-a, --app <command>", "the command that runs the app (default: as in cdktf.json)")
    .addOption(new Option(outputFlags, "where the stacks go (default: as in cdktf.json)").env("CDKTF_OUTPUT"));
}

/** Synthesizes the project and runs `work` on it. Signals are held off meanwhile, so that Terraform can stop in order. */
export function withProject<T>(options: ProjectOptions, work: (project: Project) => Promise<T>): Promise<T> {
  return Interruption.during(async (interruption) => {
    const [engine, variables] = [findEngine(), variableArguments(options)];
    const stacks = await loadStacks(options, interruption);
    // A plan holds the values of sensitive variables, so it stays in a private folder.
    const planFolder = mkdtempSync(join(tmpdir(), "kubecreds-plan-"));
    const engines = new Map<Stack, Terraform>();
    const terraform = (stack: Stack): Terraform => {
      const found = engines.get(stack) ?? new Terraform(engine, stack, variables, planFolder, interruption);
      engines.set(stack, found);
      return found;
    };
    try {
      return await work({ stacks, signal: interruption.signal, terraform });
    } catch (error) {
      if (error instanceof ExitError) process.exitCode = error.status;
      throw error;
    } finally {
      rmSync(planFolder, { recursive: true, force: true });
    }
  });
}
