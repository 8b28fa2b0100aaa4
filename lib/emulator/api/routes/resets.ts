import { randomBytes, randomUUID } from "node:crypto";
import type { Cluster } from "../../cloud/cluster";
import {
  checkVersion,
  resolveSettings,
  type ClusterSettings,
  type SettingsRequest,
} from "../../cloud/cluster-settings";
import { reinstallNodes } from "../../cloud/reinstall";
import { fullReset, parseBody, type FullReset } from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

/** What both resets do: `change` the records, take the API server down, bring it back, and reinstall the nodes. */
function startReset(context: RouteContext, cluster: Cluster, status: string, change: () => Promise<void> | void): void {
  context.start(cluster, {
    status,
    begin: async () => {
      cluster.outgoingAuthority = cluster.authority;
      await Promise.all([cluster.controlPlane.stop(), change()]);
      for (const pool of cluster.pools) pool.setStatus("REDEPLOYING");
    },
    finish: async () => {
      await cluster.serve();
      await reinstallNodes(cluster, context.project.operations, context.route);
    },
  });
}

function resetKubeconfig(context: RouteContext): void {
  const cluster = context.cluster();
  const { behaviour } = context;
  cluster.requireReady();
  startReset(context, cluster, behaviour.kubeconfigResetStatus, () => {
    cluster.authority = cluster.authority.successor();
    if (behaviour.serviceAccountKeyAfterKubeconfigReset === "new") cluster.serviceAccountKeyId = randomUUID();
    if (behaviour.accessAfterKubeconfigReset === "lost") {
      cluster.oidc = undefined;
      cluster.ipRestrictions = [];
    }
  });
}

/** Of what the request omits, only the version is sure to be kept, and `disablePublicNetworking`, which it cannot name. */
function settingsAfter({ behaviour, plan, settings }: Cluster, request: FullReset): ClusterSettings {
  const { version, name, kubeProxyMode, customization, ipAllocationPolicy, disablePublicNetworking } = settings;
  const keepsNetwork = plan === "standard" && behaviour.standardResetWithoutNetwork === "keepsNetwork";
  const kept: SettingsRequest = {
    version,
    disablePublicNetworking,
    ...(behaviour.nameAfterFullReset === "kept" && { name }),
    ...(behaviour.settingsAfterFullReset === "kept" && { kubeProxyMode, customization, ipAllocationPolicy }),
    ...(keepsNetwork && {
      privateNetworkId: settings.privateNetworkId ?? undefined,
      nodesSubnetId: settings.nodesSubnetId ?? undefined,
    }),
  };
  return resolveSettings(plan, { ...kept, ...request }, behaviour);
}

function applyNodePolicy(cluster: Cluster, policy: FullReset["workerNodesPolicy"]): void {
  for (const pool of cluster.pools) {
    if (policy !== "reinstall") {
      pool.settings = { ...pool.settings, desiredNodes: 0, minNodes: 0 };
      pool.deleteNodes();
    } else {
      for (const node of pool.nodes) pool.takeDown(node);
      if (cluster.behaviour.poolIdsAfterReinstall === "new") pool.id = randomUUID();
    }
  }
  if (policy !== "reinstall" && cluster.behaviour.poolsAfterDelete === "removed") cluster.pools = [];
}

function resetEverything(context: RouteContext): void {
  const cluster = context.cluster();
  const { behaviour, project } = context;
  const request = parseBody(fullReset, context.body);
  cluster.requireIdle();
  checkVersion(request.version, behaviour);
  const settings = settingsAfter(cluster, request);
  project.networks.checkCluster(cluster.region, cluster.plan, settings);
  startReset(context, cluster, behaviour.fullResetStatus, async () => {
    cluster.settings = settings;
    cluster.patch = project.latestPatch;
    cluster.storageId = randomUUID();
    cluster.serviceAccountKeyId = randomUUID();
    cluster.ipRestrictions = [];
    applyNodePolicy(cluster, request.workerNodesPolicy);
    if (behaviour.caAfterFullReset === "new") cluster.authority = cluster.authority.successor();
    if (behaviour.oidcAfterFullReset === "lost") cluster.oidc = undefined;
    if (behaviour.logSubscriptionsAfterFullReset === "lost") cluster.logSubscriptions.clear();
    if (behaviour.urlAfterFullReset === "new") {
      const outgoing = cluster.controlPlane;
      cluster.controlPlane = await project.controlPlanes.create();
      cluster.shortId = randomBytes(3).toString("hex");
      await outgoing.dispose();
    }
  });
}

export const resetRoutes: Routes = {
  "POST /kube/{kubeId}/kubeconfig/reset": resetKubeconfig,
  "POST /kube/{kubeId}/reset": resetEverything,
};
