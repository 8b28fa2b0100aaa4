import { isDeepStrictEqual } from "node:util";
import { Customization, PrivateNetworkConfiguration } from "../../../ovh/model";
import { Deadline } from "../../../ovh/wait";
import { LiveCluster } from "../../../ovh/live-cluster";
import { whenFree } from "../../../ovh/operations/sending";
import { compareVersions, upgrade, upgradeToLatestPatch } from "../../operations/upgrade";
import { toApi } from "../shared/api-names";
import { isEmpty, unmet } from "../shared/changes";
import { customization } from "./customization";
import { ClusterState, reportOf, settings } from "./schema";

/** Writes what differs from the live cluster. `onRedeploy` is told before each write that takes time. */
export async function updateCluster(
  cluster: LiveCluster,
  prior: ClusterState,
  wanted: Partial<ClusterState>,
  deadline: Deadline,
  onRedeploy: () => void,
): Promise<void> {
  const { api } = cluster;
  const live = reportOf(await api.get());
  const changes = unmet(settings, live, wanted);
  const { name, update_policy, version, load_balancers_subnet_id } = changes;
  const customized = unmet(customization, live, wanted);
  // Any live value fulfils a null, so only the plan shows that a setting is to be unset.
  const proxy = wanted.customization_kube_proxy;
  if (proxy && !isDeepStrictEqual(proxy, prior.customization_kube_proxy)) customized.customization_kube_proxy = proxy;
  const redeploy = (write: () => Promise<unknown>): Promise<void> => {
    onRedeploy();
    return cluster.redeploy(deadline, () => whenFree(deadline, cluster, write));
  };

  if (name) await whenFree(deadline, cluster, () => api.rename(name));
  if (update_policy) await whenFree(deadline, cluster, () => api.setUpdatePolicy(update_policy));
  if (version && compareVersions(version, live.version) > 0) {
    onRedeploy();
    await upgrade(cluster, version, deadline);
  }
  if (wanted.patch_trigger && wanted.patch_trigger !== prior.patch_trigger) {
    onRedeploy();
    await upgradeToLatestPatch(cluster, deadline);
  }
  if (!isEmpty(customized)) {
    // OVH replaces each section that is named, so a section goes whole. The others go too, to be safe.
    const body = toApi<Customization>(customization, { ...live, ...withBothLists(customized, live) });
    await redeploy(() => api.customize(body));
  }
  const routing = routingOf(wanted);
  if (wanted.private_network_configuration && !isDeepStrictEqual(routing, routingOf(live))) {
    // The call replaces the whole object, so it must repeat what cannot change.
    const unchanged = live.private_network_configuration?.use_user_gateway ? { useUserGateway: true } : {};
    await redeploy(() => api.setPrivateNetworkConfiguration({ ...routing, ...unchanged }));
  }
  if (load_balancers_subnet_id !== undefined) {
    await redeploy(() => api.setLoadBalancersSubnet(load_balancers_subnet_id || null));
  }
}

function routingOf({ private_network_configuration: given }: Partial<ClusterState>): PrivateNetworkConfiguration {
  return {
    defaultVrackGateway: given?.default_vrack_gateway ?? "",
    privateNetworkRoutingAsDefault: given?.private_network_routing_as_default ?? false,
  };
}

/** With only `disabled` configured, `enabled` still names a plugin that is to go off, or lacks one that is to come on. */
function withBothLists(customized: Partial<ClusterState>, live: Partial<ClusterState>): Partial<ClusterState> {
  const plugins = customized.customization_apiserver?.admissionplugins;
  if (!plugins) return customized;
  const wereOff = (plugins.disabled && live.customization_apiserver?.admissionplugins?.disabled) ?? [];
  const candidates = plugins.enabled && [...new Set([...plugins.enabled, ...wereOff])];
  const enabled = candidates?.filter((plugin) => !plugins.disabled?.includes(plugin)) ?? null;
  return { ...customized, customization_apiserver: { admissionplugins: { ...plugins, enabled } } };
}
