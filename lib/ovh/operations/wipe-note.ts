import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BeforeReset } from "./reset-ticket";

// OpenTofu and remote backends save state only now and then, so a run that is killed may lose all that it had found.
// So what a cluster had before a wipe is also noted in Terraform's own folder, where the next run on this machine finds it. The note
// only backs up state, so an error in writing or reading it is ignored.

function fileFor(kubeId: string): string {
  return join(process.env.TF_DATA_DIR || ".terraform", `kubecreds-wipe-${encodeURIComponent(kubeId)}.json`);
}

export async function leaveWipeNote(kubeId: string, note: BeforeReset): Promise<void> {
  await writeFile(fileFor(kubeId), JSON.stringify(note)).catch(() => undefined);
}

export function findWipeNote(kubeId: string): Promise<BeforeReset | undefined> {
  return readFile(fileFor(kubeId), "utf8")
    .then((text) => JSON.parse(text) as BeforeReset)
    .catch(() => undefined);
}

export async function removeWipeNote(kubeId: string): Promise<void> {
  await rm(fileFor(kubeId)).catch(() => undefined);
}
