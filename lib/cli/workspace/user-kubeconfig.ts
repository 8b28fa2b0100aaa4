import * as fs from "node:fs";
import * as paths from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import writeFileAtomic from "write-file-atomic";
import { stringify } from "yaml";
import { KubeconfigUser } from "../../workspace/definition/oidc-user";
import { isMapping } from "../../core/mapping";
import { parseYamlDocuments, readUserFile } from "../../core/user-file";

const LOCK_ATTEMPTS = 30;
const LOCK_RETRY_MS = 100;

type Mapping = Record<string, unknown>;

/** Adds or updates one user. The file is replaced in one step, so a full quota cannot leave half of it. */
export async function storeUser(path: string, entry: KubeconfigUser): Promise<void> {
  const folder = paths.dirname(path);
  // Not recursive: a home that is missing or not yet mounted is not ours to make.
  if (!fs.existsSync(folder)) fs.mkdirSync(folder, { mode: 0o700 });
  const unlock = await lock(path);
  try {
    const existing = fs.statSync(path, { throwIfNoEntry: false });
    if (existing) checkReplaceable(path, existing);
    const kubeconfig = withUser(existing ? read(path) : {}, entry);
    const text = stringify(kubeconfig, { compat: "yaml-1.1", lineWidth: 0 });
    writeFileAtomic.sync(path, text, { mode: existing?.mode ?? 0o600 });
  } finally {
    unlock();
  }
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

function read(path: string): Mapping {
  const [kubeconfig = {}, ...others] = parseYamlDocuments(readUserFile(path), path);
  if (isMapping(kubeconfig) && others.length === 0 && (kubeconfig.kind ?? "Config") === "Config") {
    const users = kubeconfig.users ?? [];
    if (Array.isArray(users) && users.every(isMapping)) return kubeconfig;
  }
  throw new Error(`${path} is not a kubeconfig, and was left as it is. Repair it, or move it away.`);
}

function withUser(kubeconfig: Mapping, entry: KubeconfigUser): Mapping {
  const users = (kubeconfig.users ?? []) as Mapping[];
  const updated = users.some(({ name }) => name === entry.name)
    ? users.map((user) => (user.name === entry.name ? updatedUser(user, entry) : user))
    : [...users, entry];
  return { apiVersion: "v1", kind: "Config", ...kubeconfig, users: updated };
}

/** Like kubectl, keeps the entry's other settings, such as `extra-scopes`. */
function updatedUser(old: Mapping, entry: KubeconfigUser): Mapping {
  const user = isMapping(old.user) ? old.user : {};
  const before = user["auth-provider"];
  const { name, config } = entry.user["auth-provider"];
  const kept = isMapping(before) && before.name === name && isMapping(before.config) ? before.config : {};
  return { ...old, user: { ...user, "auth-provider": { name, config: { ...kept, ...config } } } };
}
