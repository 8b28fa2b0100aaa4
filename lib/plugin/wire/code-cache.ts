import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";

/**
 * Loads a bundled CommonJS file with the bytecode that an earlier launch compiled. Node has this built in only from
 * version 22. The bytecode cannot sit beside the file, as Terraform verifies that folder's checksum on every run.
 */
export function loadCached<Exports>(file: string): Exports {
  const source = readFileSync(file);
  // V8 itself compares only the source's length.
  const key = createHash("sha256").update(source).digest("hex");
  const cachePath = optional(() => join(cacheDirectory(), basename(file), key));
  const cachedData = cachePath ? optional(() => readFileSync(cachePath)) : undefined;

  const script = new Script(`(function (module, exports, require) {${source}\n})`, { filename: file, cachedData });
  if (cachePath && (!cachedData || script.cachedDataRejected)) {
    // By then the functions that a launch calls have been compiled too.
    process.on("exit", () => optional(() => replaceCache(cachePath, script.createCachedData())));
  }
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(file));
  return module.exports as Exports;
}

function cacheDirectory(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cdktf-kubecreds", "bytecode");
}

/** Keeps one build's bytecode, so that the cache does not grow with every upgrade. */
function replaceCache(path: string, bytecode: Buffer): void {
  const directory = dirname(path);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(directory)) rmSync(join(directory, name), { force: true });
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, bytecode, { flush: true });
  renameSync(draft, path);
}

/** A missing or read-only home costs speed, and nothing else. */
function optional<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
