import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

// OpenTofu and remote backends save state only now and then, so a run that is killed may lose all that it had found.
// A note in Terraform's own folder lasts if the next run is on the same machine. It is a second chance, and may fail.

/** What a cluster had just before a wipe was sent. */
export interface WipeNote {
  readonly ip_restrictions: string[];
  readonly ca_fingerprint: string | null;
  readonly contents_id: string | null;
}

function fileFor(kubeId: string): string {
  return join(process.env.TF_DATA_DIR || ".terraform", `kubecreds-wipe-${encodeURIComponent(kubeId)}.json`);
}

export async function leaveWipeNote(kubeId: string, note: WipeNote): Promise<void> {
  await writeFile(fileFor(kubeId), JSON.stringify(note)).catch(() => undefined);
}

export function findWipeNote(kubeId: string): Promise<WipeNote | undefined> {
  return readFile(fileFor(kubeId), "utf8")
    .then((text) => JSON.parse(text) as WipeNote)
    .catch(() => undefined);
}

export async function removeWipeNote(kubeId: string): Promise<void> {
  await rm(fileFor(kubeId)).catch(() => undefined);
}
