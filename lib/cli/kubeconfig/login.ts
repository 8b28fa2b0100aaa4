import { existsSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Credential } from "../../kube/client";
import type { OvhOptions } from "../ovh-project";
import type { AccessChoice } from "./access";

// A login is the folder behind one `--exec` context. Kubeconfigs name it, so later releases must go on reading it.

/** The kubeconfig names this file, because the exec protocol cannot deliver a CA. */
export const CA_FILE = "ca.crt";
export const SOURCE_FILE = "source.json";
export const CREDENTIAL_FILE = "credential.json";

/** They choose an account or a state, and hold no secret, so `--exec` remembers them. */
export const REMEMBERED_VARIABLES = ["OVH_ENDPOINT", "OVH_PROFILE", "TERRAFORM_BINARY_NAME", "TF_WORKSPACE"];

/** Where a new credential comes from. It holds no OVH credential. */
export type Source = {
  readonly host: string;
  /** Where to look for `ovh.conf` and `cdktf.json`, whatever folder kubectl runs in. */
  readonly folder: string;
  readonly env: Record<string, string>;
} & (
  | { readonly kubeId: string; readonly ovh: OvhOptions }
  | { readonly choice: AccessChoice; readonly stackDirectory: string }
);

export interface Cached extends Credential {
  readonly host: string;
  readonly clusterCaCertificate: string;
}

/** Nothing if the user has deleted it, or if it is damaged. */
export function readCached(login: string): Cached | undefined {
  try {
    const cached = JSON.parse(readFileSync(join(login, CREDENTIAL_FILE), "utf8")) as Cached;
    return cached.host && (cached.token || cached.clientKey) ? cached : undefined;
  } catch {
    return undefined;
  }
}

/** The file's time says when the credential was last known to work. */
export function msSinceChecked(login: string): number {
  return Math.abs(Date.now() - statSync(join(login, CREDENTIAL_FILE)).mtimeMs);
}

export function markChecked(login: string): void {
  const now = new Date();
  try {
    utimesSync(join(login, CREDENTIAL_FILE), now, now);
  } catch {
    // In a read-only home, every call checks.
  }
}

export function readSource(login: string): Source {
  const file = join(login, SOURCE_FILE);
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Source;
  } catch {
    const problem = existsSync(file) ? "cannot be read" : "is missing";
    throw new Error(`${file} ${problem}. Run "kubecreds kubeconfig --merge --exec" for this cluster again.`);
  }
}
