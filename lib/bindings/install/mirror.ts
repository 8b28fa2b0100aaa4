import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type WriteFileAtomic from "write-file-atomic";
import type { Bundle } from "./bundle";

/** Nobody can register a host under `.invalid`, so no registry can ever serve something else under this name. */
export const PROVIDER_SOURCE = "npm.invalid/kubecreds/ovhkube";

const NODE_PLATFORMS = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"];

/** Makes the bundle the only build in the mirror that Terraform searches unasked, under its working directory. */
export function writeMirror(directory: string, bundle: Bundle): void {
  const mirror = join(directory, "terraform.d", "plugins");
  rmSync(join(mirror, PROVIDER_SOURCE), { recursive: true, force: true });
  for (const path of prepareArchives(mirror, bundle)) writeFileSync(path, bundle.contents);
}

/** Other builds stay, since lock files may select them, and a run that reads the mirror never sees half a file. */
export function addToSharedMirror(mirror: string, bundle: Bundle): void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- synth does not need it
  const writeFileAtomic = require("write-file-atomic") as typeof WriteFileAtomic;
  for (const path of prepareArchives(mirror, bundle)) writeFileAtomic.sync(path, bundle.contents);
}

/**
 * Makes the provider's folder in a mirror, and returns the path of its archive for each platform. It stays packed:
 * given a folder, Terraform would put a link to it in the plugin cache that all projects share.
 */
function prepareArchives(mirror: string, { version, platforms = NODE_PLATFORMS }: Bundle): string[] {
  const folder = join(mirror, PROVIDER_SOURCE);
  mkdirSync(folder, { recursive: true });
  return platforms.map((platform) => join(folder, `terraform-provider-ovhkube_${version}_${platform}.zip`));
}
