import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { split } from "shlex";
import type { Stack } from "./stacks";

/** `cdktf deploy` runs apply and `cdktf diff` runs plan, so a team may keep its variables in either. The last wins. */
const ARGUMENT_VARIABLES = ["TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_apply"];
const FLAGS_WITH_VALUE = ["var", "var-file", "parallelism", "lock-timeout", "state", "state-out"];

/** `-var` with `name=value`, or `-var-file` with an absolute path. A later one overrides an earlier one. */
export interface VariableFlag {
  readonly flag: "var" | "var-file";
  readonly value: string;
}

/** What is taken over from TF_CLI_ARGS. The rest, such as `-target` or `-refresh=false`, would change what a step does. */
export interface EnvironmentArguments {
  readonly variables: VariableFlag[];
  readonly parallelism?: string;
  readonly lockTimeout?: string;
}

interface VariableOptions {
  readonly var?: string[];
  readonly varFile?: string[];
}

/** The variables as cdktf passes them, with the files that it picks up from the project's folder. */
export function givenVariables(directory: string, options: VariableOptions): VariableFlag[] {
  const named = namedVariables(directory, options);
  const only = (wanted: string): VariableFlag[] => named.filter(({ flag }) => flag === wanted);
  return [...only("var"), ...automaticFiles(directory), ...only("var-file")];
}

/** The variables that the options name. A single value overrides the files. */
export function namedVariables(directory: string, options: VariableOptions): VariableFlag[] {
  const { var: values = [], varFile: files = [] } = options;
  if (values.some((value) => !/^[^=]+=/.test(value))) throw new Error("Each --var must have the form name=value.");
  const missing = files.find((file) => !statSync(resolve(directory, file), { throwIfNoEntry: false }));
  if (missing !== undefined) throw new Error(`--var-file ${JSON.stringify(missing)} does not exist.`);
  return [
    ...files.map((file): VariableFlag => ({ flag: "var-file", value: resolve(directory, file) })),
    ...values.map((value): VariableFlag => ({ flag: "var", value })),
  ];
}

/** The files that Terraform reads by itself when it runs in `directory`. */
export function automaticFiles(directory: string): VariableFlag[] {
  const names = readdirSync(directory).sort();
  return [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars$/, /\.auto\.tfvars\.json$/]
    .flatMap((pattern) => names.filter((name) => pattern.test(name)))
    .map((name) => ({ flag: "var-file", value: join(directory, name) }));
}

/** Each stack gets only the variables that it declares, so a misspelled name would otherwise go unnoticed. */
export function refuseUndeclared(variables: VariableFlag[], stacks: Stack[]): void {
  const undeclared = variables.find((variable) => !stacks.some((stack) => isFor(stack, variable)));
  if (undeclared) throw new Error(`No stack declares the variable ${JSON.stringify(nameOf(undeclared))} of --var.`);
}

/** Terraform refuses a `-var` that the stack does not declare, but not a file that sets one. */
export function isFor({ configuration }: Stack, variable: VariableFlag): boolean {
  return variable.flag === "var-file" || Object.hasOwn(configuration.variable ?? {}, nameOf(variable));
}

function nameOf({ value }: VariableFlag): string {
  return value.slice(0, value.indexOf("="));
}

export function asArguments(variables: VariableFlag[]): string[] {
  return variables.map(({ flag, value }) => `-${flag}=${value}`);
}

/** `directory` is where Terraform would run, and so where a relative file is. */
export function environmentArguments(directory: string): EnvironmentArguments {
  const flags = ARGUMENT_VARIABLES.flatMap(flagsIn);
  const valueOf = (wanted: string): string | undefined => flags.findLast(({ flag }) => flag === wanted)?.value;
  if (valueOf("state") ?? valueOf("state-out")) {
    throw new Error("TF_CLI_ARGS names a state file, which this command cannot follow. Give its path in the backend.");
  }
  const variables = flags.flatMap(({ flag, value }): VariableFlag[] => {
    if (flag === "var-file") return [{ flag, value: resolve(directory, value) }];
    return flag === "var" ? [{ flag, value }] : [];
  });
  return { variables, parallelism: valueOf("parallelism"), lockTimeout: valueOf("lock-timeout") };
}

function flagsIn(variable: string): { flag: string; value: string }[] {
  const words = wordsIn(variable);
  const flags: { flag: string; value: string }[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, flag = "", value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (FLAGS_WITH_VALUE.includes(flag)) flags.push({ flag, value: value ?? words.shift() ?? "" });
  }
  return flags;
}

function wordsIn(variable: string): string[] {
  try {
    return split(process.env[variable] ?? "");
  } catch (cause) {
    throw new Error(`${variable} cannot be read: ${(cause as Error).message}.`, { cause });
  }
}
