import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { ProgressEvent } from "../events";
import { loadStacks, type Stack } from "./stacks";
import { findEngine, Terraform, type TerraformSettings } from "./terraform";
import { givenVariables, refuseUndeclared } from "./terraform-arguments";

/** Where a cdktf project is, and how Terraform runs in it. */
export interface ProjectOptions {
  /** The folder with cdktf.json. @default - the current folder */
  readonly directory?: string;
  /** Looks for the target in this stack only. @default - all stacks */
  readonly stack?: string;
  /** The command that runs the app. @default - as in cdktf.json */
  readonly app?: string;
  /** Where the stacks go. @default - as in cdktf.json */
  readonly output?: string;
  /** Uses the stacks that are already synthesized. @default false */
  readonly skipSynth?: boolean;
  /** Terraform variables, as `name=value`. Each stack gets those that it declares. */
  readonly var?: string[];
  /** Files of Terraform variables. */
  readonly varFile?: string[];
  /** How long to wait for a state's lock, in milliseconds. @default - as in TF_CLI_ARGS, or not at all */
  readonly lockTimeout?: number;
  /** Stops the work. Terraform is interrupted as by Ctrl-C, and saves its state. */
  readonly signal?: AbortSignal;
  /** After `signal`, makes Terraform quit at once, as a second Ctrl-C does. */
  readonly forceSignal?: AbortSignal;
  /** What it throws is ignored, since Terraform may be in the middle of an apply. */
  readonly onProgress?: (event: ProgressEvent) => void;
}

/** What is declared, as stacks that Terraform can read, plan and apply. */
export interface Project {
  readonly stacks: Stack[];
  readonly signal: AbortSignal;
  terraform(stack: Stack): Terraform;
  progress(event: ProgressEvent): void;
}

/** Synthesizes the cdktf project, and runs `work` on it. */
export async function withProject<T>(options: ProjectOptions, work: (project: Project) => Promise<T>): Promise<T> {
  const { signal = new AbortController().signal, forceSignal, onProgress } = options;
  const directory = resolve(options.directory ?? ".");
  const [program, variables] = [findEngine(), givenVariables(directory, options)];
  const stacks = await loadStacks(directory, options, { signal, forceSignal }, progressTo(onProgress));
  return withStacks(stacks, { program, variables }, options, work);
}

export async function withStacks<T>(
  stacks: Stack[],
  { program, variables }: Pick<TerraformSettings, "program" | "variables">,
  { signal = new AbortController().signal, forceSignal, lockTimeout, onProgress }: ProjectOptions,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const progress = progressTo(onProgress);
  checkMilliseconds("lockTimeout", lockTimeout);
  refuseUndeclared(variables, stacks);

  // A plan holds the values of sensitive variables, so it stays in a private folder.
  const privateFolder = mkdtempSync(join(tmpdir(), "kubecreds-plan-"));
  const settings = { program, variables, lockTimeout, privateFolder, signal, forceSignal, progress };
  const engines = new Map<Stack, Terraform>();
  const terraform = (stack: Stack): Terraform => {
    const found = engines.get(stack) ?? new Terraform(stack, settings);
    engines.set(stack, found);
    return found;
  };
  try {
    return await work({ stacks, signal, terraform, progress });
  } finally {
    rmSync(privateFolder, { recursive: true, force: true });
  }
}

export function progressTo(onProgress: ProjectOptions["onProgress"]): Project["progress"] {
  const report = async (event: ProgressEvent): Promise<void> => onProgress?.(event);
  return (event) => void report(event).catch(() => undefined);
}

/** A caller in JavaScript may give the text that the flag takes, such as "90d". */
export function checkMilliseconds(option: string, value: number | undefined): void {
  if (value === undefined || (Number.isFinite(value) && value >= 0)) return;
  throw new TypeError(`${option} must be a number of milliseconds, and not ${JSON.stringify(value)}.`);
}
