import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const MANIFEST_FILE = "manifest.json";
export const MODULE_FILE = "module.json";

export interface BundleManifest {
  /** The package's version, with a hash of the build as metadata: `1.2.3+0123456789ab`. */
  readonly version: string;
  /** The checksum of the archive's contents, as a lock file records it. */
  readonly checksum: string;
  /** The name of the zip file beside the manifest. */
  readonly archive: string;
}

export interface Bundle extends BundleManifest {
  readonly contents: Buffer;
  /** Where it runs, as Terraform names platforms. Absent if it runs wherever Node does. */
  readonly platforms?: string[];
}

/** The text of each file of the Terraform module, by name. */
export type ModuleFiles = Record<string, string>;

let shipped: Bundle | undefined;

/** The provider that ships in this package. It is read once, so a process never mixes two builds. */
export function shippedBundle(): Bundle {
  return (shipped ??= readBundle(bundleDirectory()));
}

export function shippedModule(): ModuleFiles {
  return JSON.parse(readFileSync(join(bundleDirectory(), MODULE_FILE), "utf8"));
}

function bundleDirectory(): string {
  // By name, since this code is compiled into two files at different depths.
  return join(require.resolve("cdktf-kubecreds/package.json"), "../bundle");
}

export function readBundle(directory: string): Bundle {
  const manifestPath = join(directory, MANIFEST_FILE);
  if (!existsSync(manifestPath)) {
    throw new Error(
      `The ovhkube provider is missing: there is no ${manifestPath}. Reinstall cdktf-kubecreds, and keep it out of any ` +
        `bundler's output. In a checkout of its sources, run "npm run compile".`,
    );
  }
  const manifest: BundleManifest = JSON.parse(readFileSync(manifestPath, "utf8"));
  return { ...manifest, contents: readFileSync(join(directory, manifest.archive)) };
}
