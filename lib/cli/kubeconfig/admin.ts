import type { ClusterApi } from "../../ovh/cluster";
import { OvhApiError } from "../../ovh/errors";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { type Cluster, isTransitional } from "../../ovh/model";
import { clusterIdsOf, type ProjectApi, readEach } from "../../ovh/project";
import { Deadline, WaitExpiredError } from "../../ovh/wait";

/**
 * The admin kubeconfig, as OVH issues it. A file from before or during a rotation may be dead minutes later, and no
 * status tells a rotation from other work. So this waits for any work to end, and warns if it has not.
 */
export async function fetchAdminKubeconfig(cluster: ClusterApi, waitMs: number): Promise<string> {
  let announced = false;
  let status: string | undefined;
  const fetchIfIdle = async (): Promise<string | undefined> => {
    status = await busyStatus(cluster);
    if (status === undefined) {
      const fetching = fetchChecked(cluster);
      await Promise.allSettled([fetching]);
      // Work may have begun meanwhile, which also explains a refusal.
      status = await busyStatus(cluster);
      if (status === undefined) return fetching;
    }
    if (!announced && waitMs > 0) {
      console.error(`${busyNotice(cluster, status)} Waiting until it is READY; --wait 0 skips this.`);
    }
    announced = true;
    return undefined;
  };
  try {
    return await new Deadline(waitMs).poll(`cluster ${cluster.kubeId} to be READY`, fetchIfIdle);
  } catch (error) {
    if (!(error instanceof WaitExpiredError)) throw error;
    console.error(`warning: ${busyNotice(cluster, status)} This kubeconfig may stop working before that ends.`);
    return fetchChecked(cluster);
  }
}

/** The cluster's status, if OVH is working on it. */
export async function busyStatus(cluster: ClusterApi): Promise<string | undefined> {
  try {
    const { status } = await cluster.get();
    return isTransitional(status) ? status : undefined;
  } catch (error) {
    // The right to fetch a kubeconfig is separate from the right to read the cluster.
    if (!(error instanceof OvhApiError && error.status === 403)) throw error;
    return undefined;
  }
}

export function busyNotice({ kubeId }: ClusterApi, status: string | undefined): string {
  return `Cluster ${kubeId} is ${status}, which can mean that a rotation is under way.`;
}

/** Parsed first, so that a working file is never replaced with a broken one. */
async function fetchChecked(cluster: ClusterApi): Promise<string> {
  return parseAdminKubeconfig(await cluster.fetchKubeconfig()).raw;
}

export async function chooseCluster(project: ProjectApi, wanted: string | undefined): Promise<string> {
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
