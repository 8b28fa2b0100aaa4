import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { Mutex } from "async-mutex";
import which from "which";
import { temporaryFolder } from "./processes";

const installers = ["micromamba", "mamba", "conda"];
const installation = new Mutex();

function cacheFolder(): string {
  const { KUBECREDS_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return resolve(KUBECREDS_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "cdktf-kubecreds"));
}

/**
 * Returns the cache's folder `name`, having `build` create it if it is missing. It is built aside and renamed into
 * place, so that another process, or a run after Ctrl-C, never sees half of it.
 */
export async function cached(name: string, build: (draft: string, folder: string) => Promise<void>): Promise<string> {
  const folder = join(cacheFolder(), name);
  if (existsSync(folder)) return folder;
  await mkdir(cacheFolder(), { recursive: true });
  const scratch = await temporaryFolder(join(cacheFolder(), ".partial-"));
  try {
    const draft = join(scratch.path, name);
    await build(draft, folder);
    await rename(draft, folder);
  } catch (error) {
    const builtByAnotherCaller = existsSync(folder);
    if (!builtByAnotherCaller) throw error;
  } finally {
    await scratch.remove();
  }
  return folder;
}

/** Installs one conda-forge package into the cache, once, and returns its prefix. `wanted` names it in errors. */
export function installPackage(specification: string, wanted: string): Promise<string> {
  const name = specification.replace(">=", "-from-").replace("=", "-");
  return installation.runExclusive(() =>
    cached(name, async (prefix) => {
      const installer = installers.map((program) => which.sync(program, { nothrow: true })).find(Boolean);
      if (!installer) {
        throw new Error(
          `Cannot find ${wanted}. Install micromamba (https://mamba.readthedocs.io), mamba or conda and run this ` +
            `again: "${specification}" and any other missing program will then be fetched from conda-forge.`,
        );
      }
      const channel = ["--override-channels", "--channel", "conda-forge"];
      try {
        await promisify(execFile)(
          installer,
          ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, specification],
          { env: process.env },
        );
      } catch (cause) {
        throw new Error(`Cannot install ${wanted} from conda-forge. ${(cause as Error).message}`, { cause });
      }
    }),
  );
}
