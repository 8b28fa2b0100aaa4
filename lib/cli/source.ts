import type { Command } from "commander";
import type { SourceOptions } from "../operations/sources/options";
import { ovhClusterArguments } from "../operations/sources/ovh-cluster";

/** The flags that `addSourceOptions` adds. */
export interface SourceFlags extends Pick<SourceOptions, "serviceName" | "profile"> {
  readonly cluster?: string;
  readonly terraform?: string;
}

/** Adds the ways to find a cluster that is in no cdktf project. */
export function addSourceOptions(command: Command): Command {
  return command
    .option("--cluster <name-or-id>", "take this cluster from OVH, and read no project")
    .option(
      "--service-name <id>",
      "with --cluster, its Public Cloud project (default: OVH_CLOUD_PROJECT_SERVICE, or any)",
    )
    .option("--profile <name>", "with --cluster, the profile in ovh.conf (default: OVH_PROFILE)")
    .option("--terraform <folder>", "read this plain Terraform or OpenTofu root module, and no cdktf project");
}

/** The flags, with the source under the names that the operations give it. */
export function withSource<Flags extends SourceFlags>({
  cluster,
  terraform,
  ...others
}: Flags): Omit<Flags, "cluster" | "terraform"> & SourceOptions {
  return { ...others, ovhCluster: cluster, rootModule: terraform };
}

/** What makes another command read the same source. */
export function sourceArguments({ cluster, terraform, ...others }: SourceFlags): string[] {
  if (cluster !== undefined) return ovhClusterArguments(cluster, others);
  return terraform === undefined ? [] : ["--terraform", terraform];
}
