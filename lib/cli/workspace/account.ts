import { spawnSync } from "node:child_process";

export interface Account {
  readonly name: string;
  readonly uid: number;
  readonly gid: number;
  readonly home: string;
}

const NOT_FOUND = 2;

/** Asks getent, since a site's users come from LDAP and are not in /etc/passwd. */
export function findAccount(username: string): Account | undefined {
  const { status, stdout, error } = spawnSync("getent", ["passwd", username], { encoding: "utf8" });
  if (status === NOT_FOUND) return undefined;
  if (status !== 0) throw new Error(`cannot look up "${username}": getent failed (${error?.message ?? status}).`);
  const [name, , uid, gid, , home] = stdout.trim().split(":");
  // getent takes digits for a user id, which would be somebody else's.
  if (/^\d+$/.test(username) && name !== username) return undefined;
  return { name, uid: Number(uid), gid: Number(gid), home };
}

/** The user controls their home, links included, so root must touch it with the user's rights and no more. */
export async function actingAs<T>(account: Account, work: () => Promise<T>): Promise<T> {
  // Node's typings lack initgroups, and mark the rest as optional for the sake of Windows.
  const posix = process as Required<NodeJS.Process> & { initgroups(user: string, group: number): void };
  const [groups, gid, uid] = [posix.getgroups(), posix.getegid(), posix.geteuid()];
  try {
    posix.initgroups(account.name, account.gid);
    posix.setegid(account.gid);
    posix.seteuid(account.uid);
    return await work();
  } finally {
    posix.seteuid(uid);
    posix.setegid(gid);
    posix.setgroups(groups);
  }
}
