import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import which from "which";
import { reasonsIn } from "../../rules/reasons";
import { NO_REQUEST, REQUEST_VARIABLE } from "../../rules/reset-request";
import { shellWord } from "../../rules/shell";
import { causesOf, NOTHING_CHANGED, OperationError, ProgramError } from "../errors";
import type { ProgressEvent } from "../events";
import { expressionOf, hasExpression } from "./expression";
import type { Plan, Values } from "./plan";
import {
  demandSuccess,
  failureOf,
  type Invocation,
  type ProgramResult,
  runLogged,
  runProgram,
  type Signals,
  stepLimitMs,
} from "./program";
import type { Stack } from "./stacks";
import { State } from "./state";
import { asArguments, automaticFiles, environmentArguments, isFor, type VariableFlag } from "./terraform-arguments";
import { ValueModule } from "./value-module";

const STATE_LOCKED = "Error acquiring the state lock";
/** It follows that error only if someone holds the lock, and not if the user may not take it. */
const LOCK_HOLDER = "Lock Info:";
/** HCP Terraform refuses any parallelism but 10 before it starts a remote run, and only then. */
const LOCAL_RUN_PARALLELISM = "9";
const REMOTE_RUN_REFUSAL = "Custom parallelism values are currently not supported";
/** These are meant for the project's stacks, and would send a scratch module to their folders, backend or keys. */
const STACK_VARIABLES = ["TF_DATA_DIR", "TF_WORKSPACE", "TF_PLUGIN_CACHE_DIR", "TF_ENCRYPTION", "TF_CLI_ARGS_init"];

export interface TerraformSettings extends Signals {
  readonly program: string;
  readonly variables: VariableFlag[];
  /** In milliseconds. */
  readonly lockTimeout?: number;
  /** Takes plans and scratch modules, which hold secrets. */
  readonly privateFolder: string;
  progress(event: ProgressEvent): void;
}

export interface PlanOptions {
  readonly targets?: string[];
  readonly replace?: string[];
  /** @default true */
  readonly refresh?: boolean;
  /** The value of KUBECREDS_REQUEST, in this plan and in its apply. @default - no reset is asked for */
  readonly request?: string;
}

export interface SavedPlan extends Plan {
  readonly file: string;
  readonly request: string;
  /** What Terraform printed, with its warnings. */
  readonly text: string;
}

/** A root module that is made for one apply, and changes nothing outside its folder. */
export interface ScratchModule {
  /** Names it in an error. */
  readonly what: string;
  /** Each is written as JSON. */
  readonly files: Record<string, unknown>;
  /** Without them, there is no init. */
  readonly initFlags?: string[];
  readonly applyFlags?: string[];
}

/** By default, the program that cdktf would run. */
export function findEngine(name = process.env.TERRAFORM_BINARY_NAME || "terraform"): string {
  const program = which.sync(name, { nothrow: true });
  if (!program) throw new Error(`Cannot find ${name}. Install it, or name another program in TERRAFORM_BINARY_NAME.`);
  // GitHub's setup-terraform and setup-opentofu put a wrapper in its place, which copies all output into the job's.
  const wrapped = `${realpathSync(program)}-bin`;
  return existsSync(wrapped) ? wrapped : resolve(program);
}

export function isStateLocked(error: unknown): boolean {
  return outputsOf(error).some((output) => output.includes(STATE_LOCKED));
}

export function isApiServerDown(error: unknown): boolean {
  return outputsOf(error).some((output) => reasonsIn(output).includes("api-server-down"));
}

/** The sentence could also be part of a value that the plan shows, so the plan's summary must be absent too. */
function isEmptyPlan(output: string): boolean {
  return /^No changes\./m.test(output) && !/^(Plan: |Changes to Outputs:)/m.test(output);
}

function outputsOf(error: unknown): string[] {
  return causesOf(error).flatMap((cause) => (cause instanceof ProgramError ? [cause.output] : []));
}

/** Terraform or OpenTofu, in one stack's folder. */
export class Terraform {
  private readonly variables: VariableFlag[];
  private readonly runFlags: string[];
  private plans = 0;
  private initialized?: Promise<unknown>;
  private isOpenTofu?: Promise<boolean>;
  private lastState?: State;

  constructor(
    readonly stack: Stack,
    private readonly settings: TerraformSettings,
  ) {
    const fromEnvironment = environmentArguments(stack.directory);
    this.variables = [...fromEnvironment.variables, ...settings.variables].filter((each) => isFor(stack, each));
    const lockTimeout = settings.lockTimeout === undefined ? fromEnvironment.lockTimeout : `${settings.lockTimeout}ms`;
    const { cloud, backend } = stack.configuration.terraform ?? {};
    const given = fromEnvironment.parallelism;
    // A root module's backend is not read.
    const mayRunRemotely = Boolean(cloud ?? backend?.remote ?? stack.rootModule);
    const isDefaultParallelism = given === undefined || given === "10";
    const parallelism = mayRunRemotely && isDefaultParallelism ? LOCAL_RUN_PARALLELISM : given;
    this.runFlags = [
      "-input=false",
      ...(lockTimeout ? [`-lock-timeout=${lockTimeout}`] : []),
      ...(parallelism ? [`-parallelism=${parallelism}`] : []),
    ];
  }

  /** Changes with the stack's code and variables. Files that the code reads by itself are not covered. */
  configurationDigest(): string {
    const variables = [...automaticFiles(this.stack.directory), ...this.variables];
    const values = variables.map(({ flag, value }) => (flag === "var" ? value : readFileSync(value, "utf8")));
    const inEnvironment = Object.keys(this.stack.configuration.variable ?? {}).map(
      (name) => process.env[`TF_VAR_${name}`],
    );
    const code = this.stack.files.map((file) => readFileSync(file, "utf8"));
    return createHash("sha256")
      .update(JSON.stringify([code, values, inEnvironment]))
      .digest("hex");
  }

  async init(): Promise<void> {
    await (this.initialized ??= this.encryptionVariables().then((variables) => {
      const invocation = this.invocation(["init"], ["-input=false", ...variables]);
      return demandSuccess(`Initializing stack ${this.stack.name}`, invocation, this.settings);
    }));
  }

  /** What the stack's backend holds now. It starts no provider, and is empty for a stack that is not deployed. */
  async state(): Promise<State> {
    const invocation = this.invocation(["state", "pull"], await this.encryptionVariables());
    this.lastState = new State(await this.read(`Reading the state of stack ${this.stack.name}`, invocation));
    return this.lastState;
  }

  /** Whether someone holds the state's lock. Untainting a resource that does not exist takes it, and does no more. */
  async isLocked(): Promise<boolean> {
    const flags = [...(await this.encryptionVariables()), "-allow-missing", "terraform_data.kubecreds_lock_probe"];
    try {
      await this.run(`Locking the state of stack ${this.stack.name}`, this.invocation(["untaint"], flags));
      return false;
    } catch (error) {
      if (outputsOf(error).some((output) => output.includes(LOCK_HOLDER))) return true;
      throw error;
    }
  }

  /** Works out the `${}` expressions in a piece of the stack's JSON, from its state. The result may hold secrets. */
  async evaluate<T>(value: T): Promise<T> {
    if (!hasExpression(value)) return value;
    const what = `Reading a value of stack ${this.stack.name}`;
    const module = new ValueModule(this.stack, value);
    if (module.needsStackFolder) return this.evaluateInConsole(what, value);
    const state = module.needsState ? (this.lastState ?? (await this.state())) : undefined;
    const applyFlags = asArguments([...automaticFiles(this.stack.directory), ...this.variables]);
    const outputs = await this.applyScratch({ what, files: module.files(state), applyFlags });
    return JSON.parse(outputs.value as string) as T;
  }

  /** Gives the module's outputs. They are read from its state file, so that they pass through no log. */
  async applyScratch({ what, files, initFlags, applyFlags = [] }: ScratchModule): Promise<Values> {
    const cwd = mkdtempSync(join(this.settings.privateFolder, "scratch-"));
    const run = (command: string, flags: string[]): Promise<ProgramResult> => {
      const invocation = this.invocation([command], ["-input=false", ...flags]);
      const env = Object.entries(invocation.env ?? {}).filter(([name]) => !STACK_VARIABLES.includes(name));
      return demandSuccess(what, { ...invocation, cwd, env: Object.fromEntries(env) }, this.settings);
    };
    try {
      for (const [name, content] of Object.entries(files)) {
        // An error quotes its whole line, which must not hold another value, such as a secret.
        writeFileSync(join(cwd, name), JSON.stringify(content, null, 1));
      }
      if (initFlags) await run("init", initFlags);
      await run("apply", ["-auto-approve", ...applyFlags]);
      return new State(readFileSync(join(cwd, "terraform.tfstate"), "utf8")).outputs;
    } finally {
      rmSync(cwd, { recursive: true, force: true });
    }
  }

  async plan({
    targets = [],
    replace = [],
    refresh = true,
    request = NO_REQUEST,
  }: PlanOptions = {}): Promise<SavedPlan> {
    const file = join(this.settings.privateFolder, `${this.stack.name}-${++this.plans}.tfplan`);
    const flags = [
      ...[...this.runFlags, "-detailed-exitcode", `-refresh=${refresh}`, `-out=${file}`],
      ...targets.map((address) => `-target=${address}`),
      ...replace.map((address) => `-replace=${address}`),
      ...asArguments(this.variables),
    ];
    const what = `The plan of stack ${this.stack.name}`;
    const { exitCode, output } = await this.run(what, this.invocation(["plan"], flags, request), [0, 2]);
    for (const line of output.trimEnd().split("\n")) this.passOn(line);
    const saved = { file, request, text: output };
    // A wrapper may turn status 2 into 0, so the status alone does not show that the plan is empty.
    if (exitCode === 0 && isEmptyPlan(output)) return saved;
    const showing = this.invocation(["show"], [...(await this.encryptionVariables()), "-json", file]);
    return {
      ...(JSON.parse(await this.read(`Reading the plan of stack ${this.stack.name}`, showing)) as Plan),
      ...saved,
    };
  }

  /** It has no time limit, since it may wait for OVH for hours. */
  async apply({ file, request }: SavedPlan): Promise<ProgramResult> {
    // A plan holds every variable but the ephemeral ones, and older engines refuse to be given any again.
    const hasEphemeral = Object.values(this.stack.configuration.variable ?? {}).some(({ ephemeral }) => ephemeral);
    const variables = hasEphemeral ? asArguments(this.variables) : await this.encryptionVariables();
    const invocation = this.invocation(["apply"], [...this.runFlags, ...variables, file], request);
    this.lastState = undefined;
    return runLogged({ ...invocation, limitMs: undefined }, `${file}.log`, (line) => this.passOn(line), this.settings);
  }

  /** The same, with signals that have not fired, for reading what an interrupted apply has left. */
  afterInterruption(): Terraform {
    return new Terraform(this.stack, { ...this.settings, signal: new AbortController().signal });
  }

  /** Only Terraform's console knows a module's outputs and the stack's files without starting a provider. */
  private async evaluateInConsole<T>(what: string, value: T): Promise<T> {
    const input = `nonsensitive(sensitive(base64encode(jsonencode(${expressionOf(value)}))))\n`;
    // Without -state, OpenTofu and older Terraform ignore the path of a local backend.
    const path = this.stack.configuration.terraform?.backend?.local?.path;
    const flags = [...(typeof path === "string" && this.isInDefaultWorkspace() ? [`-state=${path}`] : [])];
    const invocation = this.invocation(["console"], [...flags, ...asArguments(this.variables)]);
    const encoded = /^"([\w+/=]+)"$/m.exec(await this.read(what, { ...invocation, input }))?.[1];
    if (encoded) return JSON.parse(Buffer.from(encoded, "base64").toString()) as T;
    throw new Error(
      `${what} failed: it is ephemeral or not deployed yet, or ${this.settings.program} passes no standard input on.`,
    );
  }

  private isInDefaultWorkspace(): boolean {
    const selection = resolve(this.stack.directory, process.env.TF_DATA_DIR || ".terraform", "environment");
    const workspace = process.env.TF_WORKSPACE || (existsSync(selection) ? readFileSync(selection, "utf8").trim() : "");
    return ["", "default"].includes(workspace);
  }

  /** OpenTofu takes the passphrase of its state from variables, in every command. Terraform refuses them there. */
  private async encryptionVariables(): Promise<string[]> {
    if (this.variables.length === 0) return [];
    this.isOpenTofu ??= demandSuccess(
      "Reading Terraform's version",
      this.invocation(["version"], []),
      this.settings,
    ).then(({ stdout }) => /^OpenTofu /m.test(stdout));
    return (await this.isOpenTofu) ? asArguments(this.variables) : [];
  }

  private async read(what: string, invocation: Invocation): Promise<string> {
    return (await this.run(what, { ...invocation, printsSecrets: true })).stdout;
  }

  /** A folder that is in use needs no init, so that is tried only after a failure. */
  private async run(what: string, invocation: Invocation, exitCodes = [0]): Promise<ProgramResult> {
    const wasInitialized = this.initialized !== undefined;
    const outcome = await runProgram(invocation, this.settings);
    this.settings.signal.throwIfAborted();
    const { exitCode, timedOut, output } = outcome;
    // Go also exits with 2 when it panics.
    if (exitCode !== null && exitCodes.includes(exitCode) && !timedOut && !/^panic: /m.test(output)) return outcome;

    const cause = failureOf(what, { timedOut, output: invocation.printsSecrets ? outcome.stderr : output });
    if (output.includes(REMOTE_RUN_REFUSAL)) throw this.remoteRunsRefusal(cause);
    const gotPastInit = timedOut || output.includes(STATE_LOCKED) || reasonsIn(output).length > 0;
    if (wasInitialized || gotPastInit) throw cause;
    await this.init();
    return this.run(what, invocation, exitCodes);
  }

  private remoteRunsRefusal(cause: Error): OperationError {
    return new OperationError(
      "remote-runs",
      `Stack ${this.stack.name} runs remotely, in HCP Terraform or the like, where this command cannot ask for a reset ` +
        `or read a plan. Set its workspace's execution mode to local, or change a trigger and deploy. ${NOTHING_CHANGED}`,
      { cause },
    );
  }

  private passOn(line: string): void {
    this.settings.progress({ type: "terraform", stack: this.stack.name, line });
  }

  private invocation(command: string[], flags: string[], request?: string): Invocation {
    const isKept = ([name]: [string, unknown]): boolean =>
      !name.startsWith("TF_CLI_ARGS") || name === "TF_CLI_ARGS_init";
    const isVariable = (flag: string): boolean => /^-var(-file)?=/.test(flag);
    return {
      program: this.settings.program,
      args: [...command, "-no-color", ...flags.filter((flag) => !isVariable(flag))],
      cwd: this.stack.directory,
      limitMs: stepLimitMs() + (this.settings.lockTimeout ?? 0),
      env: {
        ...Object.fromEntries(Object.entries(process.env).filter(isKept)),
        // Variables may be secret, and other users of the machine can read a program's arguments.
        TF_CLI_ARGS: flags.filter(isVariable).map(shellWord).join(" "),
        // Or Terraform would tell the user how to apply a plan file that is about to be removed.
        TF_IN_AUTOMATION: "1",
        CHECKPOINT_DISABLE: "1",
        // A wrapper that `findEngine` does not know must not copy state into a job's outputs either.
        ...(process.env.GITHUB_OUTPUT && { GITHUB_OUTPUT: devNull }),
        [REQUEST_VARIABLE]: request,
      },
    };
  }
}
