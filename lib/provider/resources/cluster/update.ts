import { Customization } from "../../../ovh/model";
import { Deadline } from "../../../ovh/wait";
import { LiveCluster } from "../../live-cluster";
import { whenFree } from "../../operations/sending";
import { compareVersions, upgrade } from "../../operations/upgrade";
import { toApi } from "../shared/api-names";
import { isEmpty, unmet } from "../shared/changes";
import { customization } from "./customization";
import { ClusterState, reportOf, settings } from "./schema";

/** Writes what differs from the live cluster. `onRedeploy` is told before each write that takes time. */
export async function updateCluster(
  cluster: LiveCluster,
  wanted: Partial<ClusterState>,
  deadline: Deadline,
  onRedeploy: () => void,
): Promise<void> {
  const { api } = cluster;
  const live = reportOf(await api.get());
  const changes = unmet(settings, live, wanted);
  const { name, update_policy, version, private_network_configuration, load_balancers_subnet_id } = changes;
  const customized = unmet(customization, live, wanted);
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
  if (!isEmpty(customized)) {
    // All of it is sent, in case OVH replaces rather than merges.
    const body = toApi<Customization>(customization, { ...live, ...withoutClashes(customized) });
    await redeploy(() => api.customize(body));
  }
  if (private_network_configuration) {
    const routing = {
      defaultVrackGateway: private_network_configuration.default_vrack_gateway ?? "",
      privateNetworkRoutingAsDefault: private_network_configuration.private_network_routing_as_default ?? false,
    };
    await redeploy(() => api.setPrivateNetworkConfiguration(routing));
  }
  if (load_balancers_subnet_id !== undefined) {
    await redeploy(() => api.setLoadBalancersSubnet(load_balancers_subnet_id || null));
  }
}

/** With only `disabled` configured, `enabled` still names the plugin from before. */
function withoutClashes(customized: Partial<ClusterState>): Partial<ClusterState> {
  const plugins = customized.customization_apiserver?.admissionplugins;
  if (!plugins) return customized;
  const enabled = plugins.enabled?.filter((plugin) => !plugins.disabled?.includes(plugin)) ?? null;
  return { ...customized, customization_apiserver: { admissionplugins: { ...plugins, enabled } } };
}
