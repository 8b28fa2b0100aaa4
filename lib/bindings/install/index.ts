import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { IStackSynthesizer, ISynthesisSession, TerraformProvider, TerraformStack } from "cdktf";
import { shippedBundle } from "./bundle";
import { meetsConstraint } from "./constraints";
import { LockFile } from "./lock-file";
import { PROVIDER_SOURCE, writeMirror } from "./mirror";

export { PROVIDER_SOURCE };

const INSTALLS_PROVIDER = Symbol.for("cdktf-kubecreds.InstallingSynthesizer");

interface RequiredProvider {
  source?: string;
  version?: string;
}

/** The version of the provider that ships in this package. Each build has its own. */
export function providerVersion(): string {
  return shippedBundle().version;
}

/** Installs the provider for Terraform runs in `directory`, in place of any other build. */
export function installProvider(directory: string): void {
  const bundle = shippedBundle();
  const lockFile = new LockFile(directory);
  writeMirror(directory, bundle);
  lockFile.pin(PROVIDER_SOURCE, bundle.version, bundle.checksum);
  lockFile.save();
}

/** Has synthesis of the provider's stack install the provider there. Further calls for that stack do nothing. */
export function installAtSynth(provider: TerraformProvider): void {
  const stack = provider.cdktfStack;
  if (!(INSTALLS_PROVIDER in stack.synthesizer))
    stack.synthesizer = new InstallingSynthesizer(stack, stack.synthesizer);
}

class InstallingSynthesizer implements IStackSynthesizer {
  readonly [INSTALLS_PROVIDER] = true;

  constructor(
    private readonly stack: TerraformStack,
    private readonly inner: IStackSynthesizer,
  ) {}

  synthesize(session: ISynthesisSession): void {
    this.inner.synthesize(session);
    const { workingDirectory, synthesizedStackPath } = session.manifest.forStack(this.stack);
    const directory = join(session.outdir, workingDirectory);
    installProvider(directory);
    lockForCdktf(directory, requiredProviders(join(session.outdir, synthesizedStackPath)));
  }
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
