import { randomUUID } from "node:crypto";
import { z } from "zod";
import { regions } from "../../cloud/catalogue";
import {
  addressIn,
  type NetworkGateway,
  type PrivateNetwork,
  type RegionalNetwork,
  type Subnet,
} from "../../cloud/networks";
import { found } from "../../cloud/refusal";
import { timestamp } from "../../cloud/resource";
import { parseBody } from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

// These let unknown fields pass, as the official provider repeats the path's parameters in its bodies.
const region = z.enum(regions);
const named = z.object({ name: z.string().min(1) });
const pool = z.object({ start: z.ipv4(), end: z.ipv4() });
const networkCreation = named.extend({
  vlanId: z.int().min(0).max(4095).nullish(),
  regions: z.array(region).nullish(),
});
const subnetCreation = pool.extend({ region, network: z.cidrv4(), dhcp: z.boolean(), noGateway: z.boolean() });
const regionalSubnetCreation = named.extend({
  cidr: z.cidrv4(),
  enableDhcp: z.boolean(),
  enableGatewayIp: z.boolean(),
  gatewayIp: z.ipv4().nullish(),
  allocationPools: z.array(pool).nullish(),
  dnsNameServers: z.array(z.ipv4()).nullish(),
  hostRoutes: z.array(z.object({ destination: z.cidrv4(), nextHop: z.ipv4() })).nullish(),
});
const gatewaySettings = named.extend({ model: z.enum(["s", "m", "l", "xl", "2xl", "3xl"]) });

/** OVH's public network, to which every gateway is attached. */
const external = { networkId: randomUUID(), subnetId: randomUUID() };

function describeNetwork(network: PrivateNetwork): object {
  return { ...network, status: "ACTIVE", type: "private" };
}

/** The routes under `/network/private` show a subnet in this form, and those under `/region` in the next. */
function describeSubnet({ id, cidr, gatewayIp, dhcpEnabled, allocationPools, network }: Subnet): object {
  const ipPools = allocationPools.map((range) => ({
    ...range,
    dhcp: dhcpEnabled,
    network: cidr,
    region: network.region,
  }));
  return { id, cidr, gatewayIp, dhcpEnabled, ipPools };
}

function describeRegionalSubnet({ network, ...subnet }: Subnet): object {
  return { ...subnet, ipVersion: 4 };
}

function describeGateway({ subnet, publicIp, ...gateway }: NetworkGateway): object {
  return {
    ...gateway,
    status: "active",
    region: subnet.network.region,
    interfaces: [{ id: gateway.id, ip: subnet.gatewayIp, subnetId: subnet.id, networkId: subnet.network.openstackId }],
    externalInformation: { networkId: external.networkId, ips: [{ ip: publicIp, subnetId: external.subnetId }] },
  };
}

function networkOf({ project, parameters }: RouteContext): PrivateNetwork {
  return project.networks.privateNetwork(parameters.networkId);
}

function regionalNetworkOf({ project, parameters }: RouteContext): RegionalNetwork {
  return project.networks.regionalNetwork(parameters.regionName, parameters.networkId);
}

function regionalSubnetOf(context: RouteContext): Subnet {
  return context.project.networks.subnet([regionalNetworkOf(context)], context.parameters.subnetId);
}

function gatewayOf({ project, parameters }: RouteContext): NetworkGateway {
  return project.networks.gateway(parameters.regionName, parameters.id);
}

function completedOperation({ project, parameters }: RouteContext, action: string, resourceId: string): object {
  const now = timestamp();
  const times = { createdAt: now, startedAt: now, completedAt: now };
  const id = randomUUID();
  const operation = { id, action, resourceId, regions: [parameters.regionName], status: "completed", progress: 100 };
  project.networkOperations.set(id, { ...operation, ...times });
  return { ...operation, ...times };
}

function createSubnet(context: RouteContext): object {
  const { start, end, network: cidr, dhcp, noGateway, region } = parseBody(subnetCreation, context.body);
  const { id, regions: inRegions } = networkOf(context);
  const network = found(
    inRegions.find((candidate) => candidate.region === region),
    `Network ${id} in ${region}`,
  );
  const subnet = context.project.networks.addSubnet({
    network,
    cidr,
    name: "",
    gatewayIp: noGateway ? null : addressIn(cidr, 1),
    dhcpEnabled: dhcp,
    allocationPools: [{ start, end }],
    dnsNameServers: [],
    hostRoutes: [],
  });
  return describeSubnet(subnet);
}

function createRegionalSubnet(context: RouteContext): object {
  const request = parseBody(regionalSubnetCreation, context.body);
  const { name, cidr, allocationPools } = request;
  const subnet = context.project.networks.addSubnet({
    network: regionalNetworkOf(context),
    cidr,
    name,
    gatewayIp: request.enableGatewayIp ? (request.gatewayIp ?? addressIn(cidr, 1)) : null,
    dhcpEnabled: request.enableDhcp,
    allocationPools: allocationPools?.length
      ? allocationPools
      : [{ start: addressIn(cidr, 2), end: addressIn(cidr, -1) }],
    dnsNameServers: request.dnsNameServers ?? [],
    hostRoutes: request.hostRoutes ?? [],
  });
  return describeRegionalSubnet(subnet);
}

const inRegion = "/region/{regionName}/network/{networkId}";

export const networkRoutes: Routes = {
  "GET /network/private": ({ project }) => [...project.networks.privateNetworks.values()].map(describeNetwork),
  "POST /network/private": ({ project, body }) => {
    const request = parseBody(networkCreation, body);
    const chosen = request.regions?.length ? request.regions : regions;
    return describeNetwork(project.networks.addPrivateNetwork(request.name, request.vlanId ?? 0, chosen));
  },
  "GET /network/private/{networkId}": (context) => describeNetwork(networkOf(context)),
  "PUT /network/private/{networkId}": (context) => {
    networkOf(context).name = parseBody(named, context.body).name;
  },
  "DELETE /network/private/{networkId}": (context) =>
    context.project.networks.removeRegions(networkOf(context).regions),
  "POST /network/private/{networkId}/region": (context) => {
    context.project.networks.addRegion(networkOf(context), parseBody(z.object({ region }), context.body).region);
    return describeNetwork(networkOf(context));
  },
  [`DELETE ${inRegion}`]: (context) => context.project.networks.removeRegions([regionalNetworkOf(context)]),

  "GET /network/private/{networkId}/subnet": (context) =>
    context.project.networks.subnetsIn(networkOf(context).regions).map(describeSubnet),
  "POST /network/private/{networkId}/subnet": createSubnet,
  "DELETE /network/private/{networkId}/subnet/{subnetId}": (context) => {
    const { networks } = context.project;
    networks.removeSubnet(networks.subnet(networkOf(context).regions, context.parameters.subnetId));
  },
  [`GET ${inRegion}/subnet`]: (context) =>
    context.project.networks.subnetsIn([regionalNetworkOf(context)]).map(describeRegionalSubnet),
  [`POST ${inRegion}/subnet`]: createRegionalSubnet,
  [`GET ${inRegion}/subnet/{subnetId}`]: (context) => describeRegionalSubnet(regionalSubnetOf(context)),
  [`DELETE ${inRegion}/subnet/{subnetId}`]: (context) =>
    context.project.networks.removeSubnet(regionalSubnetOf(context)),

  [`POST ${inRegion}/subnet/{subnetId}/gateway`]: (context) => {
    const { name, model } = parseBody(gatewaySettings, context.body);
    const { id } = context.project.networks.addGateway(regionalSubnetOf(context), name, model);
    return completedOperation(context, "gateway#create", id);
  },
  "GET /region/{regionName}/gateway/{id}": (context) => describeGateway(gatewayOf(context)),
  "PUT /region/{regionName}/gateway/{id}": (context) => {
    const { id } = Object.assign(gatewayOf(context), parseBody(gatewaySettings, context.body));
    return completedOperation(context, "gateway#update", id);
  },
  "DELETE /region/{regionName}/gateway/{id}": (context) => {
    const { id } = gatewayOf(context);
    context.project.networks.gateways.delete(id);
    return completedOperation(context, "gateway#delete", id);
  },
  "GET /operation/{operationId}": ({ project, parameters: { operationId } }) =>
    found(project.networkOperations.get(operationId), `Operation ${operationId}`),
};
