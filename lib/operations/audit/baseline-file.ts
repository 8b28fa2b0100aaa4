import { existsSync } from "node:fs";
import { resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { Baseline } from "../../audit/audit";
import { parseBaseline } from "../../audit/baseline";
import { readUserFile, resolveUserPath } from "../../core/user-file";

const MAX_BASELINE_BYTES = 16 * 2 ** 20;

/** The baseline's default name. `cluster` is a construct path, or a cluster's name. */
export function baselineFileOf(cluster?: string): string {
  return `kubecreds-baseline${cluster === undefined ? "" : `.${cluster.replace(/[^\w-]+/g, ".")}`}.yaml`;
}

/** The absolute form of a path that is given relative to the project's folder. */
export function inProject(path: string, directory = "."): string {
  return path.startsWith("~") ? resolveUserPath(path) : resolve(directory, path);
}

export function readBaseline(file: string, directory: string | undefined, mustExist: boolean): Baseline | undefined {
  const path = inProject(file, directory);
  return mustExist || existsSync(path) ? parseBaseline(readUserFile(path, MAX_BASELINE_BYTES), file) : undefined;
}

/** Writes `text` only if it can be read back, and returns what it says. */
export async function writeBaseline(file: string, directory: string | undefined, text: string): Promise<Baseline> {
  const baseline = parseBaseline(text, file);
  await writeFileAtomic(inProject(file, directory), text).catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === "ENOENT" ? "its folder does not exist" : cause.code;
    throw new Error(`Cannot write ${file}: ${reason}.`, { cause });
  });
  return baseline;
}
