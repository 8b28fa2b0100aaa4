import { existsSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import type { Baseline } from "../../audit/audit";
import { parseBaseline } from "../../audit/baseline";
import { readUserFile, resolveUserPath } from "../../core/user-file";

const MAX_BASELINE_BYTES = 16 * 2 ** 20;

/** The baseline's default name. `cluster` is a construct path, or a cluster's name. */
export function baselineFileOf(cluster?: string): string {
  return `kubecreds-baseline${cluster === undefined ? "" : `.${cluster.replace(/[^\w-]+/g, ".")}`}.yaml`;
}

export function readBaseline(file: string, mustExist: boolean): Baseline | undefined {
  const path = resolveUserPath(file);
  return mustExist || existsSync(path) ? parseBaseline(readUserFile(path, MAX_BASELINE_BYTES), file) : undefined;
}

/** Writes `text` only if it can be read back, and returns what it says. */
export async function writeBaseline(file: string, text: string): Promise<Baseline> {
  const baseline = parseBaseline(text, file);
  await writeFileAtomic(resolveUserPath(file), text).catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === "ENOENT" ? "its folder does not exist" : cause.code;
    throw new Error(`Cannot write ${file}: ${reason}.`, { cause });
  });
  return baseline;
}
