import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import { reasonsIn } from "../../rules/reasons";
import { REQUEST_VARIABLE } from "../../rules/reset-request";
import { expressionOf } from "./expression";
import type { Interruption } from "./interruption";
import type { Plan } from "./plan";
import { demandSuccess, type Invocation, type Outcome, runLogged, runProgram } from "./program";
import type { Stack } from "./stacks";
import { State } from "./state";

export interface VariableOptions {
  readonly var?: string[];
  readonly varFile?: string[];
}

export interface SavedPlan extends Plan {
  readonly file: string;
  readonly env: Record<string, string>;
  /** What Terraform printed, with its warnings. */
  readonly text: string;
}

/** The program that cdktf would run. */
export function findEngine(): string {
  const name = process.env.TERRAFORM_BINARY_NAME || "terraform";
  const program = which.sync(name, { nothrow: true });
  if (!program) throw new Error(`Cannot find ${name}. Install it, or name another program in TERRAFORM_BINARY_NAME.`);
  return resolve(program);
}

/** The variables as cdktf passes them, with the files that it picks up from the project's folder. */
export function variableArguments({ var: values = [], varFile: given = [] }: VariableOptions): string[] {
  if (values.some((value) => !/^[^=]+=/.test(value))) throw new Error("Each --var must have the form name=value.");
  const missing = given.find((file) => !statSync(file, { throwIfNoEntry: false }));
  if (missing !== undefined) throw new Error(`--var-file ${JSON.stringify(missing)} does not exist.`);
  const files = [...automaticFiles(), ...given];
  return [...values.map((value) => `-var=${value}`), ...files.map((file) => `-var-file=${resolve(file)}`)];
}

function automaticFiles(): string[] {
  const names = readdirSync(".").sort();
  return [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars$/, /\.auto\.tfvars\.json$/].flatMap((pattern) =>
    names.filter((name) => pattern.test(name)),
  );
}

/** Terraform or OpenTofu, in one stack's folder. */
export class Terraform {
  private plans = 0;
  private initialized?: Promise<unknown>;

  constructor(
    private readonly program: string,
    readonly stack: Stack,
    private readonly variables: string[],
    private readonly planFolder: string,
    private readonly interruption: Interruption,
  ) {}

  async init(): Promise<void> {
    const what = `Initializing stack ${this.stack.name}`;
    await (this.initialized ??= demandSuccess(what, this.invocation("init", "-input=false"), this.interruption));
  }

  /** What the stack's backend holds now. It starts no provider, and is empty for a stack that is not deployed. */
  async state(): Promise<State> {
    return new State(
      await this.read(`Reading the state of stack ${this.stack.name}`, this.invocation("state", "pull")),
    );
  }

  /** Works out the `${}` expressions in a piece of the stack's JSON, from its state. The result may hold secrets. */
  async evaluate<T>(value: T): Promise<T> {
    if (!/[$%]\{/.test(JSON.stringify(value) ?? "")) return value;
    const input = `nonsensitive(sensitive(base64encode(jsonencode(${expressionOf(value)}))))\n`;
    // Without an empty -state, OpenTofu and older Terraform ignore the path of a local backend.
    const invocation = { ...this.invocation("console", "-state=", ...this.variables), input };
    const printed = await this.read(`Reading a value of stack ${this.stack.name}`, invocation);
    const encoded = /^"([\w+/=]+)"$/m.exec(printed)?.[1];
    if (encoded) return JSON.parse(Buffer.from(encoded, "base64").toString()) as T;
    throw new Error(`A value of stack ${this.stack.name} is ephemeral, or is not known until the stack is deployed.`);
  }

  /** A folder that is in use needs no init, so that is tried only after a failure which `mayNeedInit`. */
  private async run(
    what: string,
    invocation: Invocation,
    mayNeedInit = (_output: string): boolean => true,
  ): Promise<Outcome> {
    const first = this.initialized ? undefined : await runProgram(invocation, this.interruption);
    this.interruption.signal.throwIfAborted();
    if (first?.succeeded) return first;
    if (first && !mayNeedInit(first.output)) throw new Error(`${what} failed.\n${first.output.trimEnd()}`);
    await this.init();
    return demandSuccess(what, invocation, this.interruption);
  }

  private async read(what: string, invocation: Invocation): Promise<string> {
    return (await this.run(what, invocation)).stdout;
  }

  /** `env` is for the providers, in this plan and in its apply. */
  async plan(flags: string[] = [], env: Record<string, string> = {}): Promise<SavedPlan> {
    const file = join(this.planFolder, `${this.stack.name}-${++this.plans}.tfplan`);
    const planning = this.invocation("plan", "-input=false", `-out=${file}`, ...flags, ...this.variables);
    // A plan that our provider has answered was initialized, and may have waited long for an API server.
    const mayNeedInit = (printed: string): boolean => reasonsIn(printed).length === 0;
    const { output } = await this.run("The plan", { ...planning, env: { ...planning.env, ...env } }, mayNeedInit);
    const { stdout } = await demandSuccess(
      "Reading the plan",
      this.invocation("show", "-json", file),
      this.interruption,
    );
    return { ...(JSON.parse(stdout) as Plan), file, env, text: output };
  }

  /** `print` gets each line of Terraform's progress and errors. */
  apply({ file, env }: SavedPlan, print: (line: string) => void = console.log): Promise<Outcome> {
    // A plan holds every variable but the ephemeral ones, and older engines refuse to be given any again.
    const hasEphemeral = Object.values(this.stack.configuration.variable ?? {}).some(({ ephemeral }) => ephemeral);
    const applying = this.invocation("apply", "-input=false", ...(hasEphemeral ? this.variables : []), file);
    return runLogged({ ...applying, env: { ...applying.env, ...env } }, `${file}.log`, print, this.interruption);
  }

  private invocation(command: string, ...args: string[]): Invocation {
    const hasColour = process.stdout.isTTY && process.stdout.hasColors();
    const words = command === "state" ? 1 : 0;
    return {
      program: this.program,
      args: [command, ...args.slice(0, words), ...(hasColour ? [] : ["-no-color"]), ...args.slice(words)],
      cwd: this.stack.directory,
      // Or Terraform would tell the user how to apply a plan file that is about to be removed.
      env: { ...process.env, TF_IN_AUTOMATION: "1", [REQUEST_VARIABLE]: undefined },
    };
  }
}
