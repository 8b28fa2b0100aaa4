import ipaddr from "ipaddr.js";
import type { Behaviour } from "../behaviour";
import { offeredVersions, versions } from "./catalogue";
import { customize } from "./customization";
import { demand } from "./refusal";
import { reportedMessage } from "./reported-replies";
import type { ClusterCreation, Customization } from "./schemas";

export type Plan = "free" | "standard";
export type SettingsRequest = Omit<ClusterCreation, "region">;

/** What a creation or a wipe decides. */
export interface ClusterSettings {
  name: string;
  version: (typeof versions)[number];
  updatePolicy: NonNullable<SettingsRequest["updatePolicy"]>;
  kubeProxyMode: "iptables" | "ipvs";
  customization: Customization;
  ipAllocationPolicy: { podsIpv4Cidr: string; servicesIpv4Cidr: string } | null;
  disablePublicNetworking: boolean;
  privateNetworkId: string | null;
  nodesSubnetId: string | null;
  loadBalancersSubnetId: string | null;
  privateNetworkConfiguration: NonNullable<SettingsRequest["privateNetworkConfiguration"]> | null;
}

export const defaultNetworkConfiguration = { defaultVrackGateway: "", privateNetworkRoutingAsDefault: false };

export function checkClusterName(name: string | undefined, behaviour: Behaviour): void {
  if (name === undefined || behaviour.clusterNames === "any") return;
  demand(/^[a-z][\w-]{0,62}[a-z\d]$/i.test(name), `[name] "${name}" is not a valid cluster name`);
}

/** A cluster keeps running a version that is withdrawn, but no request may name it. */
export function checkVersion(version: string | undefined, behaviour: Behaviour): void {
  demand(version === undefined || offeredVersions(behaviour).includes(version), reportedMessage("badVersion"));
}

function allocateAddresses(
  plan: Plan,
  asked: SettingsRequest["ipAllocationPolicy"],
): ClusterSettings["ipAllocationPolicy"] {
  if (plan === "free") {
    demand(!asked?.podsIpv4Cidr && !asked?.servicesIpv4Cidr, "[ipAllocationPolicy] Only the standard plan has one");
    return null;
  }
  const policy = {
    podsIpv4Cidr: asked?.podsIpv4Cidr ?? "10.240.0.0/13",
    servicesIpv4Cidr: asked?.servicesIpv4Cidr ?? "10.3.0.0/16",
  };
  const [pods, services] = Object.values(policy).map((range) => {
    const [address, bits] = ipaddr.IPv4.parseCIDR(range);
    demand(address.range() === "private" && bits <= 16, `[ipAllocationPolicy] ${range} is not a private /16 or larger`);
    return { address, bits };
  });
  const overlap = pods.address.match(services.address, Math.min(pods.bits, services.bits));
  demand(!overlap, "[ipAllocationPolicy] The ranges of pods and services overlap");
  return policy;
}

/** Checks a request, and gives every omitted field OVH's default. */
export function resolveSettings(plan: Plan, request: SettingsRequest, behaviour: Behaviour): ClusterSettings {
  const { privateNetworkId, nodesSubnetId, loadBalancersSubnetId } = request;
  checkClusterName(request.name, behaviour);
  demand(privateNetworkId || !nodesSubnetId, "[nodesSubnetId] It needs privateNetworkId");
  demand(
    nodesSubnetId || !loadBalancersSubnetId,
    "[loadBalancersSubnetId] It needs privateNetworkId and nodesSubnetId",
  );
  demand(plan === "free" || nodesSubnetId, "The standard plan needs privateNetworkId and nodesSubnetId");
  const networkConfiguration = { ...defaultNetworkConfiguration, ...request.privateNetworkConfiguration };
  const disablePublicNetworking = request.disablePublicNetworking ?? false;
  const { useUserGateway } = networkConfiguration;
  demand(plan === "standard" || !(disablePublicNetworking || useUserGateway), reportedMessage("privateOnFreePlan"));
  demand(disablePublicNetworking || !useUserGateway, reportedMessage("userGatewayWhilePublic"));
  return {
    name: request.name ?? "unnamed",
    version: request.version ?? versions[versions.length - 1],
    updatePolicy: request.updatePolicy ?? "ALWAYS_UPDATE",
    kubeProxyMode: request.kubeProxyMode ?? "iptables",
    customization: customize({}, request.customization ?? {}),
    ipAllocationPolicy: allocateAddresses(plan, request.ipAllocationPolicy),
    disablePublicNetworking,
    privateNetworkId: privateNetworkId || null,
    nodesSubnetId: nodesSubnetId || null,
    loadBalancersSubnetId: loadBalancersSubnetId ?? null,
    privateNetworkConfiguration: privateNetworkId ? networkConfiguration : null,
  };
}
