import { Semaphore } from "async-mutex";
import { type Command, Option } from "commander";
import { OvhClient } from "../ovh/client";
import { loadConfiguration } from "../ovh/configuration";
import { mayBeUnknownProject, messageOf } from "../ovh/errors";
import { ProjectApi } from "../ovh/project";

/** Someone is waiting at a terminal, so give up sooner than the provider does. */
const RETRY_BUDGET_MS = 10_000;
const CALLS_AT_ONCE = 16;

export interface ProjectOptions {
  readonly serviceName?: string;
  readonly profile?: string;
}

/** Adds the flags of `ProjectOptions`. */
export function addOvhOptions(command: Command): Command {
  return command
    .addOption(new Option("--service-name <id>", "the Public Cloud project's id").env("OVH_CLOUD_PROJECT_SERVICE"))
    .option("--profile <name>", "the profile in ovh.conf (default: OVH_PROFILE)");
}

/** The project, reached with the credentials in `OVH_*` or `ovh.conf`. */
export function openProject({ serviceName, profile }: ProjectOptions): ProjectApi {
  if (!serviceName) throw new Error("No project is named. Give --service-name, or set OVH_CLOUD_PROJECT_SERVICE.");
  const configuration = loadConfiguration({ profile });
  for (const warning of configuration.warnings) console.error(`warning: ${warning}`);
  const client = new OvhClient(configuration, { timing: { retryBudgetMs: RETRY_BUDGET_MS } });
  return new ProjectApi(client, serviceName);
}

export async function clusterIdsOf(project: ProjectApi): Promise<string[]> {
  try {
    return await project.listClusterIds();
  } catch (error) {
    if (!mayBeUnknownProject(error)) throw error;
    const hint = `Project ${project.serviceName} was not found. Check its id, and the endpoint.`;
    throw new Error(`${hint} ${messageOf(error)}`, { cause: error });
  }
}

/** Reads several clusters at a time, and leaves out those for which `read` finds nothing. */
export async function readEach<T>(ids: string[], read: (id: string) => Promise<T | undefined>): Promise<T[]> {
  const semaphore = new Semaphore(CALLS_AT_ONCE);
  const results = await Promise.all(ids.map((id) => semaphore.runExclusive(() => read(id))));
  return results.filter((result) => result !== undefined);
}
