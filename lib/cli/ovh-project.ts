import { type Command, Option } from "commander";
import { COMMAND_TIMING, OvhClient } from "../ovh/client";
import { loadConfiguration } from "../ovh/configuration";
import { ProjectApi } from "../ovh/project";

export interface OvhOptions {
  readonly serviceName?: string;
  readonly profile?: string;
}

/** Adds the flags of `OvhOptions`. */
export function addOvhOptions(command: Command): Command {
  return command
    .addOption(new Option("--service-name <id>", "the Public Cloud project's id").env("OVH_CLOUD_PROJECT_SERVICE"))
    .option("--profile <name>", "the profile in ovh.conf (default: OVH_PROFILE)");
}

/** The project, reached with the credentials in `OVH_*` or `ovh.conf`. */
export function openProject({ serviceName, profile }: OvhOptions): ProjectApi {
  if (!serviceName) throw new Error("No project is named. Give --service-name, or set OVH_CLOUD_PROJECT_SERVICE.");
  const configuration = loadConfiguration({ profile });
  for (const warning of configuration.warnings) console.error(`warning: ${warning}`);
  const client = new OvhClient(configuration, { timing: COMMAND_TIMING });
  return new ProjectApi(client, serviceName);
}
