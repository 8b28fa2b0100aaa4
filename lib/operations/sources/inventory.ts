import { type ClusterEntry, type Inventory, INVENTORY_FORMAT, type ResetEntry } from "../../core/inventory-format";
import type { Instance, State } from "../project/state";

export const OFFICIAL_CLUSTER = "ovh_cloud_project_kube";
const CLUSTER_TYPES = ["ovhkube_cluster", OFFICIAL_CLUSTER, "ovh_cloud_managed_kubernetes"];
const ROTATION_TYPE = "ovhkube_kubeconfig_reset";

/** What synth would have written down, for a root module. An address stands in for each construct path. */
export function inventoryOf(state: State): Inventory {
  const instances = state.instances.filter(({ address }) => !/ \(deposed \w+\)$/.test(address));
  const managed = instances.filter(({ mode }) => mode === "managed");
  const connections = managed.filter(({ type }) => type === "ovhkube_connection");
  const clusters = clustersIn(instances).map((cluster): ClusterEntry => ({
    ...cluster,
    connections: connections
      .filter(({ attributes }) => attributes.kube_id === cluster.kubeId)
      .map(({ address }) => connectionPath(address)),
  }));
  return {
    format: INVENTORY_FORMAT,
    clusters,
    resets: rotationsIn(managed, clusters),
    connections: connections.map(({ address, attributes }) => ({
      path: connectionPath(address),
      address,
      // State does not say which provider reads a connection. No alias has a dot, so this matches none.
      alias: address,
      host: String(attributes.host),
      clusterCaCertificate: String(attributes.cluster_ca_certificate),
      resources: [address],
      contents: [],
    })),
    accounts: [],
    access: [],
  };
}

/** A cluster that is managed elsewhere may have its connection's address for a path. */
function connectionPath(address: string): string {
  return `${address} (connection)`;
}

/** Each cluster once: by its own resource, else by a data source, else by any resource of ours that names it. */
function clustersIn(instances: Instance[]): Omit<ClusterEntry, "connections">[] {
  const own = instances.filter(({ type }) => CLUSTER_TYPES.includes(type));
  const described = [...own.filter(({ mode }) => mode === "managed"), ...own.filter(({ mode }) => mode === "data")].map(
    ({ address, attributes }) => ({
      path: address,
      address,
      name: (attributes.name as string | null) || undefined,
      kubeId: attributes.id as string | undefined,
    }),
  );
  const named = instances
    .filter(({ type }) => type.startsWith("ovhkube_"))
    .map(({ address, attributes }) => ({ path: address, kubeId: attributes.kube_id as string | undefined }));
  const all = [...described, ...named].filter(({ kubeId }) => kubeId);
  return all.filter((cluster) => all.find(({ kubeId }) => kubeId === cluster.kubeId) === cluster);
}

function rotationsIn(managed: Instance[], clusters: ClusterEntry[]): ResetEntry[] {
  const resets = managed.filter(({ type }) => type === ROTATION_TYPE);
  const witnesses = managed.filter(
    ({ type, attributes }) => type === "ovhkube_reset_witness" && attributes.kind === "rotation",
  );
  const arePair = (one: Instance, other: Instance): boolean =>
    one.attributes.guard_key === other.attributes.guard_key && one.attributes.kube_id === other.attributes.kube_id;
  // An interrupted replacement leaves only the witness, whose key is the reset's address.
  const lost = witnesses
    .filter((witness) => !resets.some((reset) => arePair(reset, witness)))
    .map((witness) => ({ ...witness, address: String(witness.attributes.guard_key) }));

  return [...resets, ...lost].map((reset, position) => {
    const { address, attributes } = reset;
    const moduleGuard = address.replace(/ovhkube_kubeconfig_reset\.this$/, "terraform_data.guard");
    const helpers = [
      ...witnesses.filter((witness) => arePair(reset, witness)),
      ...managed.filter((each) => each.address === moduleGuard && each.type === "terraform_data"),
    ];
    return {
      path: address,
      kind: "rotation",
      cluster: clusters.find(({ kubeId }) => kubeId === attributes.kube_id)?.path,
      position,
      address,
      guardKey: (attributes.guard_key as string | null) ?? undefined,
      resources: [address, ...helpers.map((helper) => helper.address)],
    };
  });
}
