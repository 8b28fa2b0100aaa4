import { Cluster } from "../../../ovh/model";
import { notBlank, orEmpty } from "../../../rules/checks";
import * as rules from "../../../rules/cluster";
import { importAs } from "../../name-reuse";
import { minorOf } from "../../operations/upgrade";
import {
  bool,
  chosen,
  computed,
  defaulted,
  list,
  nullable,
  object,
  optional,
  required,
  set,
  StateOf,
  string,
} from "../../../plugin/schema";
import { fromApi } from "../shared/api-names";
import { inCluster } from "../shared/identity";
import { pending, resumable } from "../shared/resumable";
import { timeouts } from "../shared/timeouts";
import { customization } from "./customization";

const volatile = { volatile: true };
const range = { check: orEmpty(rules.ipRangeProblem) };

export const networkRouting = {
  default_vrack_gateway: chosen(
    nullable(string),
    "The gateway for traffic that leaves the nodes, on the `free` plan. Default: the one from DHCP.",
  ),
  private_network_routing_as_default: chosen(
    nullable(bool),
    "Whether nodes route through the private network by default, on the `free` plan.",
  ),
  use_user_gateway: chosen(
    nullable(bool),
    "Whether the gateway of the nodes' subnet is your own router. It needs `disable_public_networking`, and cannot change.",
  ),
};

/** What OVH takes when it creates a cluster, customization aside. */
export const settings = {
  name: chosen(nullable(string), "The cluster's name.", { check: notBlank }),
  region: required(string, "Such as `GRA11`.", { replaces: true, check: rules.regionProblem }),
  version: chosen(
    string,
    "The Kubernetes minor, such as `1.34`. Raising it upgrades one minor at a time. Default: the latest at creation.",
    {
      check: rules.versionProblem,
    },
  ),
  plan: chosen(nullable(string), "`free` (OVH's default) or `standard`. It cannot change.", {
    check: rules.planProblem,
  }),
  update_policy: chosen(string, "`ALWAYS_UPDATE` (OVH's default), `MINIMAL_DOWNTIME` or `NEVER_UPDATE`.", {
    check: rules.updatePolicyProblem,
  }),
  kube_proxy_mode: chosen(nullable(string), "`iptables` or `ipvs`. Default: OVH's choice.", {
    replaces: true,
    check: rules.kubeProxyModeProblem,
  }),
  private_network_id: chosen(nullable(string), "The OpenStack network of the nodes. Default: the public network.", {
    replaces: true,
  }),
  nodes_subnet_id: chosen(nullable(string), "The nodes' subnet in the private network. It cannot change."),
  load_balancers_subnet_id: optional(string, "The load balancers' subnet. It needs `nodes_subnet_id`.", {
    check: orEmpty(rules.uuidProblem),
  }),
  disable_public_networking: chosen(
    nullable(bool),
    "Forbids floating IPs and public load balancers, on the `standard` plan. The API server stays public. It cannot change.",
  ),
  private_network_configuration: chosen(nullable(object(networkRouting)), "Routing in the private network."),
  ip_allocation_policy: chosen(
    nullable(
      object({
        pods_ipv4_cidr: chosen(nullable(string), "The range for pods.", range),
        services_ipv4_cidr: chosen(nullable(string), "The range for services.", range),
      }),
    ),
    "Address ranges, on the `standard` plan.",
    { replaces: true },
  ),
};

const facts = {
  id: computed(string, "The cluster's id."),
  status: computed(string, "Such as `READY`.", volatile),
  url: computed(string, "The API server's host name."),
  nodes_url: computed(string, "The nodes' host name."),
  is_up_to_date: computed(bool, "Whether all nodes run the latest patch.", volatile),
  control_plane_is_up_to_date: computed(bool, "Whether the control plane runs the latest patch.", volatile),
  next_upgrade_versions: computed(set(string), "The minors that it can move to.", volatile),
};

/** All that OVH reports of a cluster. */
export const reported = { ...settings, ...customization, ...facts };

export const attributes = {
  service_name: inCluster.service_name,
  ...reported,
  patch_trigger: optional(
    string,
    "Any text, such as a date. A new value upgrades an existing cluster to the latest patch of its version.",
  ),
  deletion_protection: defaulted(bool, true, "Refuses, at plan, to destroy or replace the cluster."),
  allow_duplicate_name: optional(bool, "Creates it even if the region has a cluster of that name."),
  store_kubeconfig: defaulted(bool, true, "Whether to fill `kubeconfig`, which puts the admin key in state."),
  kubeconfig: computed(nullable(string), "The admin kubeconfig. Refresh renews it after a reset, or near its expiry.", {
    sensitive: true,
  }),
  kubeconfig_attributes: computed(
    nullable(
      list(
        object({
          host: computed(string, "The API server's URL."),
          cluster_ca_certificate: computed(string, "Base64 of PEM."),
          client_certificate: computed(string, "Base64 of PEM."),
          client_key: computed(string, "Base64 of PEM."),
        }),
      ),
    ),
    "The parts of `kubeconfig`, as a list of one, in the official provider's form.",
    { sensitive: true },
  ),
  import_as: importAs,
  resumable,
  pending,
  timeouts,
};

export type ClusterAttributes = typeof attributes;
export type ClusterState = StateOf<ClusterAttributes>;

export function reportOf(cluster: Cluster): StateOf<typeof reported> {
  return {
    ...fromApi({ ...settings, ...facts }, cluster),
    ...fromApi(customization, cluster.customization),
    version: minorOf(cluster.version),
    next_upgrade_versions: cluster.nextUpgradeVersions ?? [],
  };
}
