import * as fs from "node:fs";
import * as paths from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { readUserFile } from "../core/user-file";
import { Kubeconfig } from "./kubeconfig";
import { editedText, type KubeconfigEdit } from "./kubeconfig-text";

/** A laptop's file may hold the keys of several hundred clusters. */
export const MAX_KUBECONFIG_BYTES = 4 * 1024 * 1024;

const LOCK_ATTEMPTS = 30;
const LOCK_RETRY_MS = 100;

/** Changes a kubeconfig, or makes one. The file is replaced in one step, so a full disk cannot leave half of it. */
export async function editKubeconfig<Edit extends KubeconfigEdit>(
  path: string,
  mode: number,
  decide: (kubeconfig: Kubeconfig) => Edit,
): Promise<Edit> {
  const folder = paths.dirname(path);
  // Not recursive: a home that is missing or not yet mounted is not ours to make.
  if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
  const target = linkTarget(path);
  // kubectl locks the name that it is given, and another run may be given another name for this file.
  const names = new Set([paths.join(fs.realpathSync(folder), paths.basename(path)), target]);
  const unlocks: (() => void)[] = [];
  try {
    for (const name of names) unlocks.push(await lock(name));
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing) checkReplaceable(path, existing);
    const text = existing ? readUserFile(path, MAX_KUBECONFIG_BYTES) : "";
    const kubeconfig = Kubeconfig.parse(text, path, paths.resolve(folder));
    const edit = decide(kubeconfig);
    writeFileAtomic.sync(target, editedText(text, kubeconfig, edit), { mode });
    return edit;
  } finally {
    for (const unlock of unlocks) unlock();
  }
}

/** The file that `path` leads to. Unlike `realpath`, it follows a link whose file does not exist yet. */
export function linkTarget(path: string): string {
  if (fs.statSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  const folder = fs.realpathSync(paths.dirname(path));
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? linkTarget(paths.resolve(folder, fs.readlinkSync(path))) : paths.join(folder, paths.basename(path));
}

/** Takes the lock that kubectl takes when it stores a refreshed token. */
async function lock(path: string): Promise<() => void> {
  const lockFile = `${path}.lock`;
  for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
    try {
      fs.writeFileSync(lockFile, "", { flag: "wx" });
      return () => fs.rmSync(lockFile, { force: true });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== "EEXIST")
        throw new Error(`cannot write to ${paths.dirname(path)} with the user's rights (${code}).`);
    }
    await sleep(LOCK_RETRY_MS);
  }
  throw new Error(`${path} is locked. If no kubectl is writing to it, remove ${lockFile}.`);
}

function checkReplaceable(path: string, file: fs.Stats): void {
  if (!file.isFile()) throw new Error(`${path} is not a regular file. Move it away.`);
  const writer = process.geteuid?.() ?? 0;
  if (writer !== 0 && file.uid !== writer) {
    throw new Error(`${path} belongs to user id ${file.uid}, not to the user. Give it to them, or move it away.`);
  }
}
