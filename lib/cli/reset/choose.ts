import type { ClusterEntry, ResetEntry } from "../../core/inventory-format";
import { clusterNames, clustersOf, type Listed } from "../project/catalogue";
import { choose } from "../project/choose";
import type { Stack } from "../project/stacks";
import type { Kind } from "./kinds";

/** One reset of the project. */
export interface Reset extends Listed<Omit<ResetEntry, "kind" | "cluster">> {
  readonly kind: Kind;
  readonly cluster?: Listed<ClusterEntry>;
}

export function chooseReset(kind: Kind, stacks: Stack[], wanted?: string, stack?: string): Reset {
  return choose(resetsOf(kind, stacks), { noun: kind.noun, wanted, stack });
}

/** In the order in which they are declared. */
function resetsOf(kind: Kind, stacks: Stack[]): Reset[] {
  const clusters = new Map(clustersOf(stacks).map((cluster) => [cluster.path, cluster]));
  const resets = stacks.flatMap((stack) =>
    stack.inventory.resets
      .filter((entry) => entry.kind === kind.name)
      .map((entry) => {
        const cluster = clusters.get(entry.cluster);
        const names = clusterNames(cluster);
        const detail = `${entry.address}  (cluster ${names[0]})`;
        return { ...entry, kind, stack, cluster, names: [entry.address, ...names], detail };
      }),
  );
  if (resets.length > 0) return resets;
  throw new Error(
    `This project has no ${kind.construct}. Add \`new ${kind.construct}(this, "${kind.command}", { cluster })\`, ` +
      "deploy it, and run this again.",
  );
}
