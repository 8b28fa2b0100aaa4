import { resolve } from "node:path";
import { printable } from "../../audit/text";
import { COMMAND_TIMING, OvhClient } from "../../ovh/client";
import { loadConfiguration } from "../../ovh/configuration";
import { defaultConfigurationFiles } from "../../ovh/configuration-file";
import { messageOf } from "../../ovh/errors";
import { orNotFound } from "../../ovh/live-cluster";
import type { Cluster } from "../../ovh/model";
import { clusterIdsOf, ProjectApi, readEach } from "../../ovh/project";
import { list } from "../../ovh/routes";
import { progressTo, type ProjectOptions } from "../project";
import type { ReachableCluster } from "./direct-target";
import type { SourceOptions } from "./options";

interface Listed {
  readonly project: ProjectApi;
  readonly id: string;
}

/** The one cluster of the account that has this id or name. It never guesses among several. */
export async function findOvhCluster(
  wanted: string,
  { serviceName, profile, directory, signal, onProgress }: SourceOptions & ProjectOptions,
): Promise<ReachableCluster> {
  const configuration = loadConfiguration({ profile }, { files: defaultConfigurationFiles(resolve(directory ?? ".")) });
  for (const warning of configuration.warnings)
    progressTo(onProgress)({ type: "step", message: `Warning: ${warning}` });
  const timing = COMMAND_TIMING;
  const listed = await listClusters(
    new OvhClient(configuration, { timing, signal }),
    serviceName || process.env.OVH_CLOUD_PROJECT_SERVICE,
  );
  const withId = listed.filter(({ id }) => id === wanted);
  const read = await readEach(withId.length > 0 ? withId : listed, async ({ project, id }) => {
    const cluster = await orNotFound(project.cluster(id).get());
    return cluster && cluster.status !== "DELETED" ? { project, cluster } : undefined;
  });

  const matches = read.filter(({ cluster }) => cluster.id === wanted || cluster.name === wanted);
  const named = JSON.stringify(wanted);
  if (matches.length > 1) {
    throw new Error(`${matches.length} clusters are named ${named}. Give the id of one:${listing(matches)}`);
  }
  if (matches.length === 0) {
    const others =
      read.length > 0 ? `There are:${listing(read)}` : "None was found: check the project and the endpoint.";
    throw new Error(`No cluster has the name or id ${named}. ${others}`);
  }
  const [{ project, cluster }] = matches;
  // It has no signal, since the cluster is still looked at after Ctrl-C.
  const api = new ProjectApi(new OvhClient(configuration, { timing }), project.serviceName).cluster(cluster.id);
  return { id: cluster.id, name: cluster.name || undefined, api, configuration };
}

/** What makes another command find the same cluster. */
export function ovhClusterArguments(cluster: string, { serviceName, profile }: SourceOptions): string[] {
  return [
    ...["--cluster", cluster],
    ...(serviceName ? ["--service-name", serviceName] : []),
    ...(profile ? ["--profile", profile] : []),
  ];
}

async function listClusters(client: OvhClient, serviceName: string | undefined): Promise<Listed[]> {
  const inProject = async (name: string): Promise<Listed[]> => {
    const project = new ProjectApi(client, name);
    return (await clusterIdsOf(project)).map((id) => ({ project, id }));
  };
  if (serviceName) return inProject(serviceName);
  try {
    return (await readEach(await list<string>(client, "/cloud/project"), inProject)).flat();
  } catch (cause) {
    client.signal?.throwIfAborted();
    const advice = "To look in one, give --service-name, or set OVH_CLOUD_PROJECT_SERVICE.";
    throw new Error(`Cannot look in every project of the account. ${advice} ${messageOf(cause)}`, { cause });
  }
}

function listing(found: { project: ProjectApi; cluster: Cluster }[]): string {
  const lines = found.map(
    ({ project, cluster: { id, name, region } }) =>
      `\n  ${id}  ${JSON.stringify(name ?? "")}, in ${region}, project ${project.serviceName}`,
  );
  return printable(lines.join(""));
}
