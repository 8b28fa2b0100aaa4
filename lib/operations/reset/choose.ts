import type { ClusterEntry, ResetEntry } from "../../core/inventory-format";
import { clusterNames, clustersOf, type Listed } from "../project/catalogue";
import { choose, matching } from "../project/choose";
import type { Stack } from "../project/stacks";
import type { Kind } from "./target";

/** One reset of the project. */
export interface Reset extends Listed<Omit<ResetEntry, "kind" | "cluster">> {
  readonly kind: Kind;
  /** What a request names it by. A low-level resource may have none. */
  readonly guardKey?: string;
  readonly cluster?: Listed<ClusterEntry>;
}

export interface Selection {
  readonly all?: boolean;
  readonly stack?: string;
}

/** The resets that `wanted` names, in that order. With no name, the project's only one, or all. */
export function chooseResets(kind: Kind, stacks: Stack[], wanted: string[], { all, stack }: Selection = {}): Reset[] {
  const [resets, noun] = [resetsOf(kind, stacks), kind.name];
  if (all && wanted.length > 0) throw new Error("Give either names or --all.");
  if (all) return matching(resets, { noun, stack });
  const names = wanted.length > 0 ? wanted : [undefined];
  return [...new Set(names.map((name) => choose(resets, { noun, wanted: name, stack })))];
}

/** In the order in which they are declared. */
function resetsOf(kind: Kind, stacks: Stack[]): Reset[] {
  const clusters = new Map(clustersOf(stacks).map((cluster) => [cluster.path, cluster]));
  const resets = stacks.flatMap((stack) =>
    stack.inventory.resets
      .filter((entry) => entry.kind === kind.name)
      .map((entry) => {
        const cluster = clusters.get(entry.cluster ?? "");
        const names = clusterNames(cluster);
        const detail = cluster ? `${entry.address}  (cluster ${names[0]})` : entry.address;
        const [type, name] = entry.address.split(".");
        const hasOwnKey = stack.configuration.resource?.[type]?.[name]?.guard_key === entry.address;
        const guardKey = hasOwnKey && !stack.rootModule ? entry.address : entry.guardKey;
        return { ...entry, kind, stack, cluster, guardKey, names: [entry.address, ...names], detail };
      }),
  );
  if (resets.length > 0) return resets.sort((a, b) => a.position - b.position);
  throw new Error(
    `This project has no ${kind.construct}. Add \`new ${kind.construct}(this, "${kind.command}", { cluster })\`, ` +
      "deploy it, and run this again.",
  );
}
