import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import which from "which";
import { type Inventory, INVENTORY_FILE, INVENTORY_FORMAT } from "../../core/inventory-format";
import { shellWord } from "../../rules/shell";
import type { ProgressEvent } from "../events";
import { demandSuccess, type Signals, stepLimitMs } from "./program";

/** A block of Terraform JSON. */
export type Block = Readonly<Record<string, unknown>>;

/** The command that synthesizes and deploys a project: cdktf, or its fork. */
export type CdkProgram = "cdktf" | "cdktn";

/** What is particular to a stack that is a plain root module. */
export interface RootModule {
  /** As the user gave it. */
  readonly folder: string;
  /** What runs the engine there, such as `terraform -chdir=infra`. */
  readonly command: string;
  /** What gives that command the variables of this run, as words for a shell. */
  readonly variableFlags: string[];
  /** The provider block of each instance in state, by its address. */
  readonly providers: ReadonlyMap<string, Block>;
}

export interface Stack {
  readonly name: string;
  /** Where Terraform runs. */
  readonly directory: string;
  /** The files that hold its code. */
  readonly files: string[];
  /** The stacks whose outputs it reads, or that it was told to follow. */
  readonly dependencies: string[];
  readonly inventory: Inventory;
  /** Absent in a plain root module. */
  readonly cdkProgram?: CdkProgram;
  /** Absent in a cdktf project. */
  readonly rootModule?: RootModule;
  readonly configuration: {
    readonly terraform?: { readonly backend?: Record<string, Block | undefined>; readonly cloud?: Block };
    readonly provider?: Record<string, Block[] | undefined>;
    readonly resource?: Record<string, Record<string, Block> | undefined>;
    readonly data?: Record<string, Record<string, Block> | undefined>;
    readonly ephemeral?: Record<string, Record<string, Block> | undefined>;
    readonly module?: Record<string, Block>;
    readonly locals?: Record<string, unknown>;
    readonly variable?: Record<string, Block>;
    readonly output?: Record<string, Block | undefined>;
  };
}

interface ManifestEntry {
  readonly name: string;
  readonly workingDirectory: string;
  readonly synthesizedStackPath: string;
  readonly dependencies?: string[];
}

const EMPTY: Inventory = {
  format: INVENTORY_FORMAT,
  clusters: [],
  resets: [],
  connections: [],
  accounts: [],
  access: [],
};

interface SynthOptions {
  readonly app?: string;
  readonly output?: string;
  readonly skipSynth?: boolean;
}

/** The stacks of the cdktf project in `directory`. */
export async function loadStacks(
  directory: string,
  options: SynthOptions,
  signals: Signals,
  progress: (event: ProgressEvent) => void,
): Promise<Stack[]> {
  const settings = join(directory, "cdktf.json");
  const { name, file } = findCdkProgram(directory);
  if (!existsSync(settings)) {
    throw new Error(`${directory} has no cdktf.json. Run this in the folder from which you deploy the project.`);
  }
  const output = resolve(directory, options.output ?? readJson<{ output?: string }>(settings).output ?? "cdktf.out");
  if (!options.skipSynth) {
    if (!file) {
      throw new Error(
        `Cannot find the ${name} command. Run "npm install --save-dev ${name}-cli", or give --skip-synth.`,
      );
    }
    progress({ type: "step", message: "Synthesizing" });
    const args = ["synth", `--output=${output}`, ...(options.app ? [`--app=${options.app}`] : [])];
    await demandSuccess(`${name} synth`, { program: file, args, cwd: directory, limitMs: stepLimitMs() }, signals);
  }

  return readStacks(output).map((stack) => ({ ...stack, cdkProgram: name }));
}

/** The command that applies a plain root module. */
export function applyCommand({ rootModule }: Stack): string | undefined {
  return rootModule && [rootModule.command, "apply", ...rootModule.variableFlags].join(" ");
}

/** What makes another `kubecreds` command read the same root module. */
export function sourceArgumentsOf({ rootModule }: Stack): string[] {
  return rootModule ? ["--terraform", rootModule.folder] : [];
}

/** The command that deploys these stacks, in quotes. */
export function deployCommand(...stacks: Stack[]): string {
  if (stacks[0]?.rootModule) return `"${applyCommand(stacks[0])}"`;
  const alone = stacks.some(({ dependencies }) => dependencies.length > 0)
    ? " --ignore-missing-stack-dependencies"
    : "";
  return `"npx ${stacks[0]?.cdkProgram ?? "cdktf"} deploy ${stacks.map(({ name }) => shellWord(name)).join(" ")}${alone}"`;
}

/** The stacks that synth left in `output`. */
export function readStacks(output: string): Stack[] {
  const manifest = join(output, "manifest.json");
  if (!existsSync(manifest)) throw new Error(`${manifest} does not exist. Leave out --skip-synth, or check --output.`);
  const entries = Object.values(readJson<{ stacks: Record<string, ManifestEntry> }>(manifest).stacks);
  const stacks = entries.map((entry) => readStack(output, entry));
  if (stacks.every(({ inventory }) => inventory === EMPTY)) throw outdated(`The project in ${output}`);
  return stacks;
}

function readStack(output: string, entry: ManifestEntry): Stack {
  const { name, workingDirectory, synthesizedStackPath, dependencies = [] } = entry;
  if (!synthesizedStackPath.endsWith(".json")) {
    throw new Error(`Stack ${name} was synthesized as HCL, and this command reads JSON. Synthesize without --hcl.`);
  }
  const directory = join(output, workingDirectory);
  const configuration = readJson<Stack["configuration"]>(join(output, synthesizedStackPath));
  const file = join(directory, INVENTORY_FILE);
  const inventory = existsSync(file) ? readJson<Inventory>(file) : EMPTY;
  if (inventory.format !== INVENTORY_FORMAT) throw outdated(`Stack ${name}`);
  return {
    name,
    directory,
    files: [join(output, synthesizedStackPath)],
    dependencies,
    configuration,
    inventory: isLeftOver(inventory, configuration) ? EMPTY : inventory,
  };
}

/** Synth does not clean a stack's folder, so the file outlives the stack's last construct from this library. */
function isLeftOver(
  { clusters, resets, connections }: Inventory,
  { resource, provider }: Stack["configuration"],
): boolean {
  const aliases = new Set(provider?.kubernetes?.map(({ alias }) => alias));
  const isGone = ({ address }: { address?: string }): boolean => {
    const [type, name] = address?.split(".") ?? [];
    return address !== undefined && !resource?.[type]?.[name];
  };
  return [...clusters, ...resets].some(isGone) || connections.some(({ alias }) => !aliases.has(alias));
}

function outdated(what: string): Error {
  return new Error(
    `${what} was synthesized by another version of cdktf-kubecreds, or uses none of its constructs. ` +
      'Synthesize again with this version: leave out --skip-synth, or run the project\'s own "npx kubecreds".',
  );
}

function readJson<T>(file: string): T {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file))) as T;
  } catch (cause) {
    throw new Error(`Cannot read ${file}: ${(cause as Error).message}`, { cause });
  }
}

function programFolders(directory: string): string[] {
  const parent = dirname(directory);
  return [join(directory, "node_modules", ".bin"), ...(parent === directory ? [] : programFolders(parent))];
}

/**
 * The command that the project uses: its own before a global one. Where both or neither are installed, as in a
 * monorepo or with --skip-synth, the project's package.json decides.
 */
function findCdkProgram(directory: string): { name: CdkProgram; file?: string } {
  const names: CdkProgram[] = dependsOnCdktn(directory) ? ["cdktn", "cdktf"] : ["cdktf", "cdktn"];
  for (const path of [...programFolders(directory), process.env.PATH || delimiter]) {
    for (const name of names) {
      const file = which.sync(name, { path, nothrow: true });
      if (file) return { name, file };
    }
  }
  return { name: names[0] };
}

function dependsOnCdktn(directory: string): boolean {
  const file = join(directory, "package.json");
  if (!existsSync(file)) return false;
  const { dependencies, devDependencies } = readJson<{ dependencies?: object; devDependencies?: object }>(file);
  const names = Object.keys({ ...dependencies, ...devDependencies });
  return names.includes("cdktn-cli") || (names.includes("cdktn") && !names.includes("cdktf-cli"));
}
