import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import which from "which";
import type { Interruption } from "./interruption";
import { demandSuccess } from "./program";

/** A block of Terraform JSON. */
export interface Block {
  readonly [argument: string]: unknown;
  readonly "//"?: { readonly metadata?: { readonly path?: string } };
}

export interface Stack {
  readonly name: string;
  /** Where Terraform runs. */
  readonly directory: string;
  readonly configuration: {
    readonly resource?: Record<string, Record<string, Block> | undefined>;
    readonly data?: Record<string, Record<string, Block> | undefined>;
    readonly locals?: Record<string, unknown>;
    readonly variable?: Record<string, Block>;
    readonly output?: Record<string, Block | undefined>;
  };
}

interface Manifest {
  readonly stacks: Record<string, { name: string; workingDirectory: string; synthesizedStackPath: string }>;
}

export interface SynthOptions {
  readonly app?: string;
  readonly output?: string;
  readonly skipSynth?: boolean;
}

/** The stacks of the cdktf project in the current folder. */
export async function loadStacks(options: SynthOptions, interruption: Interruption): Promise<Stack[]> {
  if (!existsSync("cdktf.json")) {
    throw new Error(`${process.cwd()} has no cdktf.json. Run this in the folder in which you run "cdktf deploy".`);
  }
  const output = resolve(options.output ?? readJson<{ output?: string }>("cdktf.json").output ?? "cdktf.out");
  if (!options.skipSynth) {
    console.error("Synthesizing...");
    const args = ["synth", `--output=${output}`, ...(options.app ? [`--app=${options.app}`] : [])];
    await demandSuccess("cdktf synth", { program: findCdktf(), args, cwd: process.cwd() }, interruption);
  }

  const manifest = join(output, "manifest.json");
  if (!existsSync(manifest)) throw new Error(`${manifest} does not exist. Leave out --skip-synth, or check --output.`);
  return Object.values(readJson<Manifest>(manifest).stacks).map(({ name, workingDirectory, synthesizedStackPath }) => {
    if (!synthesizedStackPath.endsWith(".json")) {
      throw new Error(`Stack ${name} was synthesized as HCL, and this command reads JSON. Synthesize without --hcl.`);
    }
    const configuration = readJson<Stack["configuration"]>(join(output, synthesizedStackPath));
    return { name, directory: join(output, workingDirectory), configuration };
  });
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

/** The project's own cdktf, or its fork, before a global one. */
function findCdktf(): string {
  for (const path of [...programFolders(process.cwd()), process.env.PATH || delimiter]) {
    const found = ["cdktf", "cdktn"].map((name) => which.sync(name, { path, nothrow: true })).find(Boolean);
    if (found) return found;
  }
  throw new Error('Cannot find the cdktf command. Run "npm install --save-dev cdktf-cli", or give --skip-synth.');
}
