import { isFields } from "../../../plugin/values";
import { cleared, kept, leavesOf, Omission, Omissions, released, restored } from "../shared/omissions";
import { customization } from "./customization";
import { settings } from "./schema";

const { customization_kube_proxy, customization_cilium } = customization;
const { ip_allocation_policy } = settings;

function all(paths: string[], omission: Omission): Omissions {
  return Object.fromEntries(paths.map((path) => [path, omission]));
}

export const omissions: Omissions = {
  update_policy: restored("ALWAYS_UPDATE"),
  "private_network_configuration.default_vrack_gateway": restored(null),
  "private_network_configuration.private_network_routing_as_default": restored(false),
  "customization_apiserver.admissionplugins.disabled": restored([]),
  ...all(leavesOf({ customization_kube_proxy }), restored(null)),
  load_balancers_subnet_id: cleared,
  plan: kept(({ plan }) => plan === null || plan === "free"),
  private_network_id: kept(({ private_network_id }) => !private_network_id),
  disable_public_networking: kept(({ disable_public_networking }) => !disable_public_networking),
  "private_network_configuration.use_user_gateway": kept(
    ({ private_network_configuration: routing }) => !isFields(routing) || !routing.use_user_gateway,
  ),
  ...all(["name", "version", "kube_proxy_mode", "nodes_subnet_id"], released),
  ...all(leavesOf({ ip_allocation_policy, customization_cilium }), released),
};
