import { ConfigurationError, loadConfiguration } from "../ovh/configuration";
import { durationMs, durationProblem } from "../rules/duration";
import { snakeCase } from "../rules/text";
import { OvhArguments } from "../rules/ovh-credentials";
import { fullResetAction, kubeconfigResetAction } from "./actions/resets";
import { ephemeralKubeconfig } from "./lookups/ephemeral-kubeconfig";
import { kubeconfigData } from "./lookups/kubeconfig";
import { clusterData, ipRestrictionsData, logSubscriptionData, nodePoolData, oidcData } from "./lookups/mirrors";
import { nodePoolNodesData, nodesData } from "./lookups/nodes";
import { Provider } from "../plugin/definitions";
import { Refusal } from "../plugin/diagnostics";
import { bool, map, number, optional, string } from "../plugin/schema";
import { serviceOf } from "../plugin/service";
import { knownParts, Value } from "../plugin/values";
import { ProviderService } from "../plugin/wire/messages";
import { cluster } from "./resources/cluster";
import { connection } from "./resources/connection";
import { ipRestrictions } from "./resources/ip-restrictions";
import { logSubscription } from "./resources/log-subscription";
import { manifests } from "./resources/manifests";
import { providerAttributes } from "./resources/manifests/schema";
import { nodePool } from "./resources/node-pool";
import { oidc } from "./resources/oidc";
import { kubeconfigReset } from "./resources/rotation";
import { toApi } from "./resources/shared/api-names";
import { fullReset } from "./resources/wipe";
import { resetWitness } from "./resources/witness";
import { Session } from "./session";

const secret = { sensitive: true };

const ovhAttributes = {
  endpoint: optional(string, "`ovh-eu`, `ovh-ca`, `ovh-us` or a URL. Default: `OVH_ENDPOINT`, then `ovh.conf`."),
  profile: optional(string, "The `[profile:<name>]` section of `ovh.conf` to use. Default: `OVH_PROFILE`."),
  application_key: optional(string, "Default: `OVH_APPLICATION_KEY`, then `ovh.conf`."),
  application_secret: optional(string, "Default: `OVH_APPLICATION_SECRET`, then `ovh.conf`.", secret),
  consumer_key: optional(string, "Default: `OVH_CONSUMER_KEY`, then `ovh.conf`.", secret),
  client_id: optional(string, "OAuth2 client. Default: `OVH_CLIENT_ID`, then `ovh.conf`."),
  client_secret: optional(string, "Default: `OVH_CLIENT_SECRET`, then `ovh.conf`.", secret),
  access_token: optional(string, "Default: `OVH_ACCESS_TOKEN`, then `ovh.conf`.", secret),
  user_agent_extra: optional(string, "Appended to the `User-Agent` header."),
  http_headers: optional(map(string), "Sent with every request. Default: `OVH_HTTP_HEADERS_0` and so on.", secret),
  api_rate_limit: optional(number, "Calls per second. Default: no limit."),
  settle_time: optional(
    string,
    "How long OVH may take to show that a call had an effect. Default: `OVHKUBE_SETTLE_TIME`, then `1m`.",
    { check: durationProblem },
  ),
  import_kubeconfig: optional(
    bool,
    "Whether importing or moving an `ovhkube_cluster` stores its kubeconfig, which must be decided before the " +
      "resource's own `store_kubeconfig` is seen. Default: true, but the `Cluster` construct turns it off.",
  ),
};

const attributes = { ...ovhAttributes, ...providerAttributes };

export const provider: Provider<Session, typeof attributes> = {
  description: "Manages OVHcloud Managed Kubernetes clusters and keeps their credentials current.",
  attributes,
  resources: {
    ovhkube_cluster: cluster,
    ovhkube_node_pool: nodePool,
    ovhkube_kubeconfig_reset: kubeconfigReset,
    ovhkube_reset: fullReset,
    ovhkube_reset_witness: resetWitness,
    ovhkube_connection: connection,
    ovhkube_oidc: oidc,
    ovhkube_ip_restrictions: ipRestrictions,
    ovhkube_log_subscription: logSubscription,
    ovhkube_manifests: manifests,
  },
  dataSources: {
    ovhkube_kubeconfig: kubeconfigData,
    ovhkube_cluster: clusterData,
    ovhkube_node_pool: nodePoolData,
    ovhkube_nodes: nodesData,
    ovhkube_node_pool_nodes: nodePoolNodesData,
    ovhkube_oidc: oidcData,
    ovhkube_ip_restrictions: ipRestrictionsData,
    ovhkube_log_subscription: logSubscriptionData,
  },
  ephemeralResources: { ovhkube_kubeconfig: ephemeralKubeconfig },
  actions: { ovhkube_kubeconfig_reset: kubeconfigResetAction, ovhkube_reset: fullResetAction },

  createSession: (stopped) => new Session(stopped),

  configure(planned, session, diagnostics) {
    session.kubernetes = planned.kubernetes as Value;
    session.manifests = planned.manifests as Value;
    if (planned.kubernetes !== null) return;

    const config = knownParts(planned);
    const settleTime = config.settle_time ?? (process.env.OVHKUBE_SETTLE_TIME || "1m");
    const problem = durationProblem(settleTime);
    if (problem) throw new Refusal("Invalid settle time", `OVHKUBE_SETTLE_TIME ${problem}.`);
    session.settleMs = durationMs(settleTime);
    session.importsKubeconfig = config.import_kubeconfig ?? true;

    // Falling back on the environment for an argument that is merely unknown yet could reach another account.
    if (Object.keys(ovhAttributes).some((name) => !(name in config))) return;
    try {
      const configuration = loadConfiguration(toApi<OvhArguments>(ovhAttributes, config));
      for (const warning of configuration.warnings) diagnostics.warn("OVH profile not used", warning);
      session.connect(configuration);
    } catch (error) {
      if (!(error instanceof ConfigurationError)) throw error;
      throw new Refusal("Cannot use the OVH settings", error.message, error.setting && [snakeCase(error.setting)]);
    }
  },
};

export function createService(): ProviderService {
  return serviceOf(provider);
}
