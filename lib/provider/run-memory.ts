import { ClusterMemory } from "../ovh/cluster-memory";
import type { Diagnostics } from "../plugin/diagnostics";
import { NameReuse } from "./name-reuse";
import type { ClusterState } from "./resources/cluster/schema";
import type { ResetState } from "./resources/reset/schema";

/** What this run has seen of one reset resource. */
export class ResetMemory {
  /** The state that Terraform loaded, as refresh left it. */
  public stored?: ResetState;
  public destroyed = false;
  public planned = false;
  /** Whether the plan creates it with no earlier state, and without firing. */
  public declared = false;
  /** The triggers for which the plan fires it, as `triggerDigest` gives them. */
  public firingTriggers: string[] = [];
}

/**
 * All that the provider carries from one of Terraform's calls to another. Terraform starts a new process for each phase,
 * so nothing here outlives one. It relies on this order of calls for a resource, in Terraform and OpenTofu alike:
 *
 * - Plan: its state is loaded (UpgradeResourceState), refreshed, and planned. A tainted resource is planned as if it were
 *   new, so having seen its state is the only proof of a taint. With `-replace` it is planned twice, the second time as
 *   if it were new, and the warnings of the second plan are dropped.
 * - Apply: the refreshed state is loaded, a resource that is replaced is destroyed, and then it is planned once more and
 *   created or updated. That plan must agree with the first. Under `create_before_destroy` the creation comes first, and
 *   sees no earlier state.
 * - In both phases, all of that ends before the calls for a resource that refers to it, such as a reset's witness.
 */
export class RunMemory {
  /** The ids of the clusters and pools that are in state, or that this process created. */
  public readonly trackedIds = new Set<string>();
  /** The stored clusters that have deletion protection, by project, region and name. */
  public readonly protectedClusters = new Map<string, ClusterState>();
  public readonly nameReuse = new NameReuse();
  /** Warnings that Terraform will not show, until the plan of a later resource carries them. */
  public readonly hiddenWarnings: Diagnostics["list"] = [];
  private readonly clusters = new Map<string, ClusterMemory>();
  private readonly resets = new Map<string, ResetMemory>();

  public cluster(kubeId: string): ClusterMemory {
    return entry(this.clusters, kubeId, ClusterMemory);
  }

  /** Terraform tells a provider no addresses, so a reset is known by its `guard_key`. Those with none share an entry. */
  public reset(kind: string, kubeId: string | undefined, guardKey: string | null | undefined): ResetMemory {
    return entry(this.resets, `${kind} ${kubeId} ${guardKey}`, ResetMemory);
  }
}

function entry<T>(table: Map<string, T>, key: string, Memory: new () => T): T {
  const found = table.get(key) ?? new Memory();
  table.set(key, found);
  return found;
}
