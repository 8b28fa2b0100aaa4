import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { durationMs } from "../../rules/duration";
import type { Values } from "../project/plan";
import { State } from "../project/state";
import { findEngine } from "../project/terraform";

/** These are meant for the project's stacks, and would send this run to their folders, backend or keys. */
const STACK_VARIABLE = /^TF_(DATA_DIR|WORKSPACE|CLI_ARGS.*|PLUGIN_CACHE_DIR|ENCRYPTION)$/;

export class ProgramError extends Error {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

interface ScratchModule {
  readonly what: string;
  readonly files: Values;
  readonly initFlags: string[];
  readonly applyFlags: string[];
}

export function stepLimitMs(): number {
  return durationMs(process.env.KUBECREDS_STEP_TIMEOUT || "30m");
}

/** Applies a root module in a private folder, and gives its outputs. */
export async function applyScratch(module: ScratchModule, signal: AbortSignal): Promise<Values> {
  const cwd = mkdtempSync(join(tmpdir(), "kubecreds-charts-"));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !STACK_VARIABLE.test(name)));
  const options = { cwd, env, signal, timeout: stepLimitMs() };
  const run = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(findEngine(), [...args, "-input=false"], options).catch(({ killed, stdout }) => {
      throw new ProgramError(`${module.what} ${killed ? "did not end in time" : "failed"}.`, killed ? "" : stdout);
    });
  try {
    for (const [name, content] of Object.entries(module.files)) writeFileSync(join(cwd, name), JSON.stringify(content));
    await run("init", ...module.initFlags);
    await run("apply", "-auto-approve", ...module.applyFlags);
    return new State(readFileSync(join(cwd, "terraform.tfstate"), "utf8")).outputs;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
