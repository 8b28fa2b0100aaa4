import { readFileSync } from "node:fs";
import type { TerraformProvider } from "cdktf";
import { afterSynthesis } from "../../core/synthesis";
import { type Bundle, shippedBundle } from "./bundle";
import { meetsConstraint } from "./constraints";
import { LockFile } from "./lock-file";
import { PROVIDER_SOURCE, writeMirror } from "./mirror";

export { PROVIDER_SOURCE };

interface RequiredProvider {
  source?: string;
  version?: string;
}

/** The version of the provider that ships in this package. Each build has its own. */
export function providerVersion(): string {
  return shippedBundle().version;
}

/** Installs the provider for Terraform runs in `directory`, in place of any other build. */
export function installProvider(directory: string, bundle: Bundle = shippedBundle()): void {
  const lockFile = new LockFile(directory);
  writeMirror(directory, bundle);
  lockFile.pin(PROVIDER_SOURCE, bundle.version, bundle.checksum);
  lockFile.save();
}

/** Has synthesis of the provider's stack install the provider there. Further calls for that stack do nothing. */
export function installAtSynth(provider: TerraformProvider): void {
  afterSynthesis(provider.cdktfStack, "InstallingSynthesizer", ({ directory, file }) => {
    installProvider(directory);
    lockForCdktf(directory, requiredProviders(file));
  });
}

/** What the cdktf command will find required: overrides included, and nothing for HCL output. */
function requiredProviders(stackFile: string): Record<string, RequiredProvider> {
  if (!stackFile.endsWith(".json")) return {};
  return JSON.parse(readFileSync(stackFile, "utf8")).terraform?.required_providers ?? {};
}

/** Keeps cdktf from asking a registry for our provider, and does in its place the upgrades that it would have done. */
function lockForCdktf(directory: string, required: Record<string, RequiredProvider>): void {
  const lockFile = new LockFile(directory);
  const addresses = Object.entries(required).map(([name, { source = name, version = "" }]) => {
    for (const registry of ["registry.terraform.io", "registry.opentofu.org"]) {
      lockFile.keepIf(qualify(source, registry).toLowerCase(), (locked) => meetsConstraint(locked, version));
    }
    return qualify(source, "registry.terraform.io");
  });
  lockFile.satisfyCdktf(addresses);
  lockFile.save();
}

/** `helm` and `hashicorp/helm` are short for `<registry>/hashicorp/helm`. */
function qualify(source: string, registry: string): string {
  return [registry, "hashicorp"]
    .slice(0, 3 - source.split("/").length)
    .concat(source)
    .join("/");
}
