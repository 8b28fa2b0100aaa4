import { LiveCluster } from "../../ovh/live-cluster";
import { whenFree } from "../../ovh/operations/sending";
import { Deadline } from "../../ovh/wait";
import { required, set, string } from "../../plugin/schema";
import { each } from "../../rules/checks";
import { ipRangeProblem } from "../../rules/cluster";
import { ClusterSetting, settingResource } from "./shared/cluster-setting";

/** OVH may read a bare address back with `/32`. */
function spelling(ips: string[]): string {
  return [...new Set(ips.map((ip) => ip.replace(/\/32$/, "")))].sort().join();
}

const attributes = {
  ips: required(set(string), "The IPv4 ranges that may reach the API server. An empty set lets everyone in.", {
    check: each(ipRangeProblem),
    fulfils: (actual, configured) => spelling(actual) === spelling(configured),
  }),
};

// It never waits for READY: wrong restrictions may be what keeps the cluster from getting there.
async function put(cluster: LiveCluster, { ips }: { ips: string[] }, deadline: Deadline): Promise<void> {
  await whenFree(deadline, cluster, () => cluster.api.setIpRestrictions(ips));
  cluster.memory.restarted = true;
  cluster.memory.restrictionsRemoved = ips.length === 0;
  await deadline.poll(`the IP restrictions of cluster ${cluster.api.kubeId} to change`, async (saw) => {
    const actual = spelling(await cluster.api.getIpRestrictions());
    saw(actual ? `they are ${actual}` : "there are none");
    return actual === spelling(ips) ? true : undefined;
  });
}

export const ipRestrictionsSetting: ClusterSetting<typeof attributes> = {
  description: "The addresses that may reach the cluster's API server.",
  officialType: "ovh_cloud_project_kube_iprestrictions",
  attributes,
  get: async (cluster) => ({ ips: await cluster.api.getIpRestrictions() }),
  put,
  clear: (cluster, deadline) => put(cluster, { ips: [] }, deadline),
};

export const ipRestrictions = settingResource(ipRestrictionsSetting);
