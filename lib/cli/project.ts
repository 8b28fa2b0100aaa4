import { type Command, Option } from "commander";
import type { ProgressEvent } from "../operations/events";
import type { ProjectOptions } from "../operations/project";
import { Interruption } from "./interruption";
import { durationOption } from "./duration-option";
import { ProgressPrinter } from "./progress";

/** Adds the flags of `ProjectOptions`. `outputFlags` is for a command that needs `-o` for itself. */
export function addProjectOptions(command: Command, outputFlags = "-o, --output <folder>"): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return command
    .option("--stack <name>", "look in this stack only")
    .option("--var <name=value>", "set a Terraform variable, in the stacks that declare it (repeatable)", collect)
    .option("--var-file <file>", "read Terraform variables from a file (repeatable)", collect)
    .addOption(durationOption("--lock-timeout <duration>", "wait this long for a state's lock", { zero: true }))
    .option("--skip-synth", "use the stacks that are already synthesized")
    .option("-a, --app <command>", "the command that runs the app (default: as in cdktf.json)")
    .addOption(new Option(outputFlags, "where the stacks go (default: as in cdktf.json)").env("CDKTF_OUTPUT"));
}

/** What ties an operation to the terminal. */
export type TerminalOptions = Required<Pick<ProjectOptions, "signal" | "forceSignal" | "onProgress">>;

/** Runs an operation with its progress printed, and with signals held off so that Terraform can stop in order. */
export function inTerminal<T>(
  { verbose }: { verbose?: boolean },
  work: (terminal: TerminalOptions) => Promise<T>,
): Promise<T> {
  return Interruption.during(async ({ signal, forceSignal }) => {
    const printer = new ProgressPrinter(Boolean(verbose));
    try {
      return await work({ signal, forceSignal, onProgress: (event: ProgressEvent) => printer.print(event) });
    } finally {
      printer.stop();
    }
  });
}
