import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { ModuleFiles } from "./bundle";

/** Writes the Terraform module under `parent`, and returns its folder. A run that reads it meanwhile misses no file. */
export function writeModule(parent: string, files: ModuleFiles): string {
  const directory = join(parent, "modules", "kubecreds");
  mkdirSync(directory, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileAtomic.sync(join(directory, name), text, { fsync: false });
  const outdated = readdirSync(directory).filter((name) => name.endsWith(".tf") && !Object.hasOwn(files, name));
  for (const name of outdated) rmSync(join(directory, name), { force: true });
  return directory;
}
