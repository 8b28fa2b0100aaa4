// Apart from ./index, which the command loads where cdktf is not installed.
import { readFileSync } from "node:fs";
import type { TerraformProvider } from "cdktf";
import { afterSynthesis } from "../../core/synthesis";
import { installProvider } from ".";
import { meetsConstraint } from "./constraints";
import { LockFile } from "./lock-file";

interface RequiredProvider {
  source?: string;
  version?: string;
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
