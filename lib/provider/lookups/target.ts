import { idProblem } from "../../rules/cluster";
import { LiveCluster } from "../../ovh/live-cluster";
import { Refusal } from "../../plugin/diagnostics";
import { chosen, required, string } from "../../plugin/schema";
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
