import type { AccessEntry, AccountEntry, ClusterEntry, ConnectionEntry } from "../../core/inventory-format";
import { type Candidate, spellings } from "./choose";
import type { Stack } from "./stacks";

/** An entry of a stack's inventory, ready for `choose`. */
export type Listed<T> = T & Candidate;

export interface ListedConnection extends Listed<ConnectionEntry> {
  /** Absent unless it comes from `cluster.connect()`. */
  readonly cluster?: Listed<ClusterEntry>;
}

export function clustersOf(stacks: Stack[]): Listed<ClusterEntry>[] {
  return stacks.flatMap((stack) =>
    stack.inventory.clusters.map((entry) => {
      const names = [entry.name, entry.kubeId, entry.address].filter((name) => name !== undefined);
      return { ...entry, stack, names: [...names, ...rotationNames(stack, entry)], detail: names[0] };
    }),
  );
}

/** In a root module, a cluster also goes by the address of its rotation, and of the module that holds that. */
function rotationNames({ rootModule, inventory }: Stack, { path }: ClusterEntry): string[] {
  return inventory.resets
    .filter(({ cluster }) => rootModule && cluster === path)
    .flatMap(({ address }) => [address, address.replace(/\.ovhkube_kubeconfig_reset\.this$/, "")]);
}

/** What a cluster goes by, the most familiar first. */
export function clusterNames(cluster: Listed<ClusterEntry> | undefined): string[] {
  return cluster ? [...cluster.names, ...spellings(cluster.path)] : [];
}

export function connectionsOf(stacks: Stack[]): ListedConnection[] {
  const clusters = new Map(clustersOf(stacks).flatMap((cluster) => cluster.connections.map((path) => [path, cluster])));
  return stacks.flatMap((stack) =>
    stack.inventory.connections.map((entry) => {
      const cluster = clusters.get(entry.path);
      return { ...entry, stack, cluster, names: clusterNames(cluster), detail: cluster?.detail };
    }),
  );
}

export function accessOf(stacks: Stack[]): Listed<AccessEntry>[] {
  return stacks.flatMap((stack) => stack.inventory.access.map((entry) => byConstruct(stack, entry)));
}

export function accountsOf(stacks: Stack[]): Listed<AccountEntry>[] {
  return stacks.flatMap((stack) => stack.inventory.accounts.map((entry) => byConstruct(stack, entry)));
}

/** A part called Default is known by the construct that holds it, and any construct by its id too. */
function byConstruct<T extends { readonly path: string }>(stack: Stack, entry: T): Listed<T> {
  const path = entry.path.replace(/(\/Default)+$/, "");
  return { ...entry, stack, path, names: [entry.path, path.slice(path.lastIndexOf("/") + 1)] };
}
