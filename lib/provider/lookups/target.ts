import { LiveCluster } from "../../ovh/live-cluster";
import { Lookup } from "../../plugin/definitions";
import { Refusal } from "../../plugin/diagnostics";
import { Attributes, chosen, ConfigOf, required, StateOf, string } from "../../plugin/schema";
import { idProblem } from "../../rules/cluster";
import { ClusterAddress, Session } from "../session";

/** What names the cluster that a lookup or an action is about. */
export const target = {
  service_name: chosen(string, "The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`.", {
    check: idProblem,
  }),
  kube_id: required(string, "The cluster's id.", { check: idProblem }),
};

export function noSuchCluster({ api }: LiveCluster): Refusal {
  return new Refusal("No such cluster", `Project ${api.serviceName} has no cluster ${api.kubeId}. Check the id.`, [
    "kube_id",
  ]);
}

export async function existingCluster(address: ClusterAddress, session: Session): Promise<LiveCluster> {
  const cluster = session.cluster(address);
  if (!(await cluster.summary.get())) throw noSuchCluster(cluster);
  return cluster;
}

/** A data source about one existing cluster. */
export function dataSource<A extends Attributes>(
  description: string,
  attributes: A,
  read: (cluster: LiveCluster, config: ConfigOf<A>) => Promise<Partial<StateOf<A>>>,
): Lookup<Session> {
  return {
    description,
    attributes: { ...target, ...attributes },
    async read(config, { session }) {
      const cluster = await existingCluster(config as unknown as ClusterAddress, session);
      return { service_name: cluster.api.serviceName, ...(await read(cluster, config as ConfigOf<A>)) };
    },
  };
}
