import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bundle } from "./bundle";

/** Nobody can register a host under `.invalid`, so no registry can ever serve something else under this name. */
export const PROVIDER_SOURCE = "npm.invalid/kubecreds/ovhkube";

const PLATFORMS = ["linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"];

/**
 * Makes the bundle the only build in the mirror that Terraform searches unasked, under its working directory.
 * It stays packed: given a folder, Terraform would put a link to it in the plugin cache that all projects share.
 */
export function writeMirror(directory: string, bundle: Bundle): void {
  const mirror = join(directory, "terraform.d", "plugins", PROVIDER_SOURCE);
  rmSync(mirror, { recursive: true, force: true });
  mkdirSync(mirror, { recursive: true });
  for (const platform of PLATFORMS) {
    writeFileSync(join(mirror, `terraform-provider-ovhkube_${bundle.version}_${platform}.zip`), bundle.contents);
  }
}
