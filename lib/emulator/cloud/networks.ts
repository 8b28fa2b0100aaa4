import { randomInt, randomUUID } from "node:crypto";
import ipaddr from "ipaddr.js";
import type { ClusterSettings, Plan } from "./cluster-settings";
import { demand, found, Refusal } from "./refusal";
import { reportedMessage } from "./reported-replies";

/** A private network's presence in one region, where OpenStack gives it another id. */
export interface RegionalNetwork {
  readonly region: string;
  readonly openstackId: string;
  readonly status: "ACTIVE";
}

export interface PrivateNetwork {
  readonly id: string;
  readonly vlanId: number;
  name: string;
  regions: RegionalNetwork[];
}

export interface AddressPool {
  readonly start: string;
  readonly end: string;
}

export interface Subnet {
  readonly id: string;
  readonly network: RegionalNetwork;
  readonly name: string;
  readonly cidr: string;
  readonly gatewayIp: string | null;
  readonly dhcpEnabled: boolean;
  readonly allocationPools: AddressPool[];
  readonly dnsNameServers: string[];
  readonly hostRoutes: object[];
}

export interface NetworkGateway {
  readonly id: string;
  readonly subnet: Subnet;
  readonly publicIp: string;
  name: string;
  model: string;
}

/** The address that lies `offset` after the first of a range, or before its last if `offset` is negative. */
export function addressIn(cidr: string, offset: number): string {
  const edge = offset < 0 ? ipaddr.IPv4.broadcastAddressFromCIDR(cidr) : ipaddr.IPv4.networkAddressFromCIDR(cidr);
  const bytes = Buffer.from(edge.toByteArray());
  bytes.writeUInt32BE(bytes.readUInt32BE() + offset);
  return bytes.join(".");
}

function contains(cidr: string, address: string): boolean {
  return ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr));
}

/** A project's private networks, subnets and gateways. They are records: no traffic flows. */
export class Networks {
  readonly privateNetworks = new Map<string, PrivateNetwork>();
  readonly subnets = new Map<string, Subnet>();
  readonly gateways = new Map<string, NetworkGateway>();
  private readonly vrackNumber = randomInt(1_000_000, 2_000_000);

  /** `clusters` gives the settings of the clusters that exist now. */
  constructor(private readonly clusters: () => ClusterSettings[]) {}

  privateNetwork(id: string): PrivateNetwork {
    return found(this.privateNetworks.get(id), `Network ${id}`);
  }

  regionalNetwork(region: string, openstackId: string): RegionalNetwork {
    const network = this.findRegionalNetwork(openstackId);
    return found(network?.region === region ? network : undefined, `Network ${openstackId} in ${region}`);
  }

  subnetsIn(networks: RegionalNetwork[]): Subnet[] {
    return [...this.subnets.values()].filter(({ network }) => networks.includes(network));
  }

  subnet(networks: RegionalNetwork[], id: string): Subnet {
    return found(
      this.subnetsIn(networks).find((subnet) => subnet.id === id),
      `Subnet ${id}`,
    );
  }

  gateway(region: string, id: string): NetworkGateway {
    const gateway = this.gateways.get(id);
    return found(gateway?.subnet.network.region === region ? gateway : undefined, `Gateway ${id} in ${region}`);
  }

  addPrivateNetwork(name: string, vlanId: number, regions: string[]): PrivateNetwork {
    const network: PrivateNetwork = { id: `pn-${this.vrackNumber}_${vlanId}`, name, vlanId, regions: [] };
    if (this.privateNetworks.has(network.id)) throw new Refusal("conflict", `VLAN ${vlanId} is already in use`);
    for (const region of regions) this.addRegion(network, region);
    this.privateNetworks.set(network.id, network);
    return network;
  }

  addRegion(network: PrivateNetwork, region: string): void {
    // The official provider looks for these words.
    demand(!network.regions.some((other) => other.region === region), `Region ${region} is already activated`);
    network.regions.push({ region, openstackId: randomUUID(), status: "ACTIVE" });
  }

  addSubnet(request: Omit<Subnet, "id">): Subnet {
    const { cidr, network, allocationPools, gatewayIp } = request;
    const addresses = [...allocationPools.flatMap(({ start, end }) => [start, end]), ...(gatewayIp ? [gatewayIp] : [])];
    for (const address of addresses) demand(contains(cidr, address), `${address} is not in ${cidr}`);
    for (const other of this.subnetsIn([network])) {
      const overlaps = contains(cidr, addressIn(other.cidr, 0)) || contains(other.cidr, addressIn(cidr, 0));
      demand(!overlaps, `${cidr} overlaps subnet ${other.id}`);
    }
    const subnet = { ...request, id: randomUUID() };
    this.subnets.set(subnet.id, subnet);
    return subnet;
  }

  addGateway(subnet: Subnet, name: string, model: string): NetworkGateway {
    demand(subnet.gatewayIp, `Subnet ${subnet.id} has no gateway address`);
    if (this.hasGateway(subnet)) throw new Refusal("conflict", `Subnet ${subnet.id} already has a gateway`);
    // From a range that is kept for tests, and is never routed.
    const publicIp = addressIn("198.19.0.0/16", randomInt(1, 65_535));
    const gateway = { id: randomUUID(), subnet, name, model, publicIp };
    this.gateways.set(gateway.id, gateway);
    return gateway;
  }

  removeSubnet(subnet: Subnet): void {
    this.requireUnused([subnet]);
    this.subnets.delete(subnet.id);
  }

  /** Removes these parts of private networks with their subnets, and any network that has no region left. */
  removeRegions(leaving: RegionalNetwork[]): void {
    const subnets = this.subnetsIn(leaving);
    this.requireUnused(subnets);
    const used = leaving.find(({ openstackId }) => this.clusters().some((its) => its.privateNetworkId === openstackId));
    if (used) throw new Refusal("conflict", `Network ${used.openstackId} is in use`);
    for (const { id } of subnets) this.subnets.delete(id);
    for (const network of this.privateNetworks.values()) {
      network.regions = network.regions.filter((regional) => !leaving.includes(regional));
      if (network.regions.length === 0) this.privateNetworks.delete(network.id);
    }
  }

  /** Refuses a cluster that does not fit its network. An id of no network here is accepted, so that tests need make none. */
  checkCluster(region: string, plan: Plan, settings: ClusterSettings): void {
    const { privateNetworkId, nodesSubnetId, loadBalancersSubnetId, privateNetworkConfiguration } = settings;
    if (!privateNetworkId) return;
    demand(!this.privateNetworks.has(privateNetworkId), "[privateNetworkId] Give the network's OpenStack id");
    const network = this.findRegionalNetwork(privateNetworkId);
    if (!network) return;
    demand(network.region === region, `[privateNetworkId] The network is in ${network.region}, not in ${region}`);
    for (const [name, id] of Object.entries({ nodesSubnetId, loadBalancersSubnetId })) {
      demand(!id || this.subnets.get(id)?.network === network, `[${name}] The network has no subnet ${id}`);
    }
    const needsGateway = plan === "standard" && !privateNetworkConfiguration?.useUserGateway;
    if (needsGateway) demand(this.hasGateway(this.subnets.get(nodesSubnetId ?? "")), reportedMessage("noGateway"));
  }

  private findRegionalNetwork(id: string): RegionalNetwork | undefined {
    return [...this.privateNetworks.values()].flatMap(({ regions }) => regions).find((its) => its.openstackId === id);
  }

  private hasGateway(subnet: Subnet | undefined): boolean {
    return [...this.gateways.values()].some((gateway) => gateway.subnet === subnet);
  }

  private requireUnused(subnets: Subnet[]): void {
    const ofClusters = this.clusters().flatMap((its) => [its.nodesSubnetId, its.loadBalancersSubnetId]);
    const used = subnets.find((subnet) => ofClusters.includes(subnet.id) || this.hasGateway(subnet));
    if (used) throw new Refusal("conflict", `Subnet ${used.id} is in use`);
  }
}
