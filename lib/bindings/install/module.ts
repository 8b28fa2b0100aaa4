import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { ModuleFiles } from "./bundle";

/** As the module's `versions.tf` has it in every release. */
const MARK = "`kubecreds install-provider` overwrites";

/** A mirror may be any folder, and `modules` is also where teams keep modules of their own. */
export function refuseOtherModule(parent: string): void {
  const directory = moduleFolder(parent);
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => name.endsWith(".tf")) : [];
  if (names.length === 0 || names.some((name) => readFileSync(join(directory, name), "utf8").includes(MARK))) return;
  throw new Error(`${directory} holds a module that this command did not write. Give --mirror a folder of its own.`);
}

/** Writes the Terraform module under `parent`, and returns its folder. A run that reads it meanwhile misses no file. */
export function writeModule(parent: string, files: ModuleFiles): string {
  const directory = moduleFolder(parent);
  mkdirSync(directory, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileAtomic.sync(join(directory, name), text, { fsync: false });
  const outdated = readdirSync(directory).filter((name) => name.endsWith(".tf") && !Object.hasOwn(files, name));
  for (const name of outdated) rmSync(join(directory, name), { force: true });
  return directory;
}

function moduleFolder(parent: string): string {
  return join(parent, "modules", "kubecreds");
}
