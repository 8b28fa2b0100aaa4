import { LiveCluster } from "../../ovh/live-cluster";
import { NodePool } from "../../ovh/model";
import { Refusal } from "../../plugin/diagnostics";
import { asOutputs, required, string } from "../../plugin/schema";
import { idProblem } from "../../rules/cluster";
import * as clusterSchema from "../resources/cluster/schema";
import { ipRestrictionsSetting } from "../resources/ip-restrictions";
import * as logSubscription from "../resources/log-subscription";
import * as poolSchema from "../resources/node-pool/schema";
import { oidcSetting } from "../resources/oidc";
import { dataSource } from "./target";

export const poolName = { name: required(string, "The pool's name.") };

export async function poolByName(cluster: LiveCluster, name: string): Promise<NodePool> {
  const pools = await cluster.api.listPools();
  const pool = pools.find((candidate) => candidate.name === name);
  if (pool) return pool;
  const names = pools.map((candidate) => candidate.name).join(", ") || "none";
  throw new Refusal("No such pool", `Cluster ${cluster.api.kubeId} has no pool "${name}". It has: ${names}.`, ["name"]);
}

export const clusterData = dataSource(
  "A cluster's settings and status. For its credentials, see `ovhkube_kubeconfig`.",
  asOutputs(clusterSchema.reported),
  async ({ api }) => clusterSchema.reportOf(await api.get()),
);

export const nodePoolData = dataSource(
  "A node pool, found by name.",
  { ...asOutputs(poolSchema.reported), ...poolName },
  async (cluster, { name }) => poolSchema.reportOf(await poolByName(cluster, name)),
);

export const oidcData = dataSource(
  "A cluster's OpenID Connect settings. They are null if it has none.",
  asOutputs(oidcSetting.attributes),
  async (cluster) => (await oidcSetting.get(cluster)) ?? {},
);

export const ipRestrictionsData = dataSource(
  "The addresses that may reach a cluster's API server.",
  asOutputs(ipRestrictionsSetting.attributes),
  async (cluster) => (await ipRestrictionsSetting.get(cluster)) ?? {},
);

export const logSubscriptionData = dataSource(
  "A log subscription, found by id.",
  {
    ...asOutputs(logSubscription.reported),
    subscription_id: required(string, "The subscription's id.", { check: idProblem }),
  },
  async ({ api }, { subscription_id }) => ({
    ...logSubscription.reportOf(await api.getLogSubscription(subscription_id)),
    subscription_id,
  }),
);
