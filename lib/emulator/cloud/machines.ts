import type { Machine } from "../workloads/nodes";
import { flavors } from "./catalogue";
import type { Pool } from "./pool";
import { found } from "./refusal";

/** What OVH keeps of each node for the system. */
const reservedMebibytes = (total: number): number => 1024 + Math.round(total / 20);
const reservedMillicores = (cores: number): number => 150 + 5 * cores;

function resourcesOf(flavorName: string): Pick<Machine, "capacity" | "allocatable"> {
  const { vCPUs, ram, gpus } = found(
    flavors.find(({ name }) => name === flavorName),
    `Flavor ${flavorName}`,
  );
  const unreserved = { pods: "110", "ephemeral-storage": "50Gi", ...(gpus > 0 && { "nvidia.com/gpu": String(gpus) }) };
  return {
    capacity: { ...unreserved, cpu: String(vCPUs), memory: `${ram}Gi` },
    allocatable: {
      ...unreserved,
      cpu: `${vCPUs * 1000 - reservedMillicores(vCPUs)}m`,
      memory: `${ram * 1024 - reservedMebibytes(ram * 1024)}Mi`,
    },
  };
}

function addressOf(instanceId: string): string {
  const [a, b, c] = Buffer.from(instanceId.slice(0, 6), "hex");
  return `10.${128 + (a % 64)}.${b}.${c}`;
}

/** The nodes of a pool that have joined the cluster, with the labels that OVH gives them. */
export function machinesOf({ settings, nodes }: Pool, region: string, version: string): Machine[] {
  const { metadata, spec } = settings.template;
  const resources = resourcesOf(settings.flavor);
  return nodes
    .filter(({ deployedAt }) => deployedAt)
    .map(({ name, instanceId, status }) => ({
      name,
      providerId: `openstack:///${instanceId}`,
      inService: status !== "REDEPLOYING",
      version,
      address: addressOf(instanceId),
      ...resources,
      labels: {
        ...metadata.labels,
        nodepool: settings.name,
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
        "node.kubernetes.io/instance-type": settings.flavor,
        "node.k8s.ovh/type": "nvidia.com/gpu" in resources.capacity ? "gpu" : "standard",
        "topology.kubernetes.io/region": region,
        "topology.kubernetes.io/zone": settings.availabilityZones[0] ?? "nova",
      },
      annotations: metadata.annotations,
      ...spec,
    }));
}
