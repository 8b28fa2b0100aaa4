import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { installProvider, PROVIDER_SOURCE } from "../bindings/install";
import { currentDistribution } from "../bindings/install/distribution";
import { LockFile, lockEntry } from "../bindings/install/lock-file";
import { addToSharedMirror } from "../bindings/install/mirror";
import { refuseOtherModule, writeModule } from "../bindings/install/module";

/** It names no version: the lock file selects the build, so an upgrade leaves the configuration alone. */
const REQUIRED_PROVIDERS = `terraform {
  required_providers {
    ovhkube = {
      source = "${PROVIDER_SOURCE}"
    }
  }
}`;

export function installProviderCommand(): Command {
  return new Command("install-provider")
    .description("install the ovhkube provider and its module for a configuration written in plain HCL")
    .argument("[directory]", "the root module (default: the current folder, or none with --mirror)")
    .option("--mirror <folder>", "put the provider in a filesystem mirror that serves every root module")
    .action((directory: string | undefined, { mirror }: { mirror?: string }) => {
      if (mirror === undefined) installInRoot(rootModule(directory ?? "."));
      else installInMirror(mirrorFolder(mirror), directory === undefined ? undefined : rootModule(directory));
    });
}

function rootModule(argument: string): string {
  const directory = resolve(process.cwd(), argument);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${directory} is not a folder. Give the folder that holds your Terraform configuration.`);
  }
  return directory;
}

function mirrorFolder(argument: string): string {
  if (argument === "") throw new Error("--mirror is empty, as when a variable is not set. Give it a folder.");
  const directory = resolve(process.cwd(), argument);
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Error(`${directory} is not a folder. Give --mirror a folder, which need not exist yet.`);
  }
  return directory;
}

function installInRoot(root: string): void {
  const { provider, module } = currentDistribution();
  installProvider(root, provider);
  writeModule(join(root, "terraform.d"), module);
  // Only the block goes to standard output, so that it can be redirected into a .tf file.
  console.error(`Installed ovhkube ${provider.version} in ${root}, with the module ./terraform.d/modules/kubecreds.`);
  console.error('Run "terraform init" there, with this block in the configuration:\n');
  console.log(REQUIRED_PROVIDERS);
}

function installInMirror(mirror: string, root: string | undefined): void {
  const { provider, module } = currentDistribution();
  // Read first, so that a damaged lock file stops the command before it writes anything.
  const lockFile = root === undefined ? undefined : new LockFile(root);
  refuseOtherModule(mirror);
  addToSharedMirror(mirror, provider);
  console.error(`Added ovhkube ${provider.version} to ${mirror}, with the module ${writeModule(mirror, module)}.`);
  if (root !== undefined && lockFile) {
    writeModule(join(root, "terraform.d"), module);
    lockFile.pin(PROVIDER_SOURCE, provider.version, provider.checksum);
    lockFile.save();
    console.error(`Locked ${root} to this build, and wrote the module ./terraform.d/modules/kubecreds there.`);
  }
  console.error(`\nTerraform's CLI configuration, such as ~/.terraformrc, must name the mirror:\n`);
  console.error(`${cliConfiguration(mirror)}\n\nThis entry in .terraform.lock.hcl selects the build:\n`);
  console.log(lockEntry(PROVIDER_SOURCE, provider.version, provider.checksum).trimEnd());
}

function cliConfiguration(mirror: string): string {
  return `provider_installation {
  filesystem_mirror {
    path    = ${JSON.stringify(mirror)}
    include = ["npm.invalid/*/*"]
  }
  direct {
    exclude = ["npm.invalid/*/*"]
  }
}`;
}
