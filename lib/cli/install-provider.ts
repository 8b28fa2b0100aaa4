import { statSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { installProvider, PROVIDER_SOURCE, providerVersion } from "../bindings/install";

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
    .description("install the ovhkube provider for a configuration written in plain HCL")
    .argument("[directory]", "the folder in which Terraform runs", ".")
    .action((argument: string) => {
      const directory = resolve(process.cwd(), argument);
      if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
        throw new Error(`${directory} is not a folder. Give the folder that holds your Terraform configuration.`);
      }
      installProvider(directory);
      // Only the block goes to standard output, so that it can be redirected into a .tf file.
      console.error(`Installed ovhkube ${providerVersion()} in ${directory}.`);
      console.error('Run "terraform init" there, with this block in the configuration:\n');
      console.log(REQUIRED_PROVIDERS);
    });
}
