import { statSync } from "node:fs";
import { dirname } from "node:path";
import { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { parseAdminKubeconfig } from "../ovh/kubeconfig";
import type { Cluster } from "../ovh/model";
import type { ProjectApi } from "../ovh/project";
import { clusterIdsOf, openProject, type ProjectOptions, readEach, serviceNameOption } from "./ovh-project";

interface KubeconfigOptions extends ProjectOptions {
  readonly output?: string;
}

export function kubeconfigCommand(): Command {
  return new Command("kubeconfig")
    .description("fetch a fresh admin kubeconfig from OVH, without storing it in state")
    .argument("[cluster]", "the cluster's name or id (default: the project's only cluster)")
    .addOption(serviceNameOption())
    .option("-o, --output <file>", "replace this file, with mode 0600, instead of printing")
    .action(fetchKubeconfig);
}

async function fetchKubeconfig(wanted: string | undefined, options: KubeconfigOptions): Promise<void> {
  const { output } = options;
  if (output !== undefined) checkDestination(output);
  const project = openProject(options);
  const kubeId = await chooseCluster(project, wanted);
  // Parsed first, so that a working file is never replaced with a broken one.
  const { raw } = parseAdminKubeconfig(await project.cluster(kubeId).fetchKubeconfig());
  if (output === undefined) return console.log(raw.trimEnd());
  await writeFileAtomic(output, raw, { mode: 0o600 });
  console.error(`Wrote the admin kubeconfig of cluster ${kubeId} to ${output}.`);
}

function checkDestination(file: string): void {
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`The folder ${dirname(file)} does not exist. Create it, or change --output.`);
  }
  if (file === "" || statSync(file, { throwIfNoEntry: false })?.isFile() === false) {
    throw new Error(`--output ${JSON.stringify(file)} is not a regular file. Name a file, or omit --output to print.`);
  }
}

async function chooseCluster(project: ProjectApi, wanted: string | undefined): Promise<string> {
  const ids = await clusterIdsOf(project);
  if (wanted !== undefined && ids.includes(wanted)) return wanted;

  const clusters = await readEach(ids, (id) => project.cluster(id).find());
  const matches = clusters.filter(({ name }) => wanted === undefined || name === wanted);
  if (matches.length === 1) return matches[0].id;

  const has = `Project ${project.serviceName} has`;
  const named = `named ${JSON.stringify(wanted)}`;
  if (clusters.length === 0) throw new Error(`${has} no cluster.`);
  if (wanted === undefined) throw new Error(`${has} ${clusters.length} clusters. Name one:${listing(clusters)}`);
  if (matches.length === 0) throw new Error(`${has} no cluster ${named}. It has:${listing(clusters)}`);
  throw new Error(`${has} ${matches.length} clusters ${named}. Give an id:${listing(matches)}`);
}

function listing(clusters: Cluster[]): string {
  return clusters.map(({ id, name, region }) => `\n  ${id}  ${name} (${region})`).join("");
}
