import { ClusterMemory } from "../ovh/live-cluster";
import type { Diagnostics } from "../plugin/diagnostics";
import { NameReuse } from "./name-reuse";
import type { ClusterState } from "./resources/cluster/schema";
import type { ResetState } from "./resources/reset/schema";
import type { RotationState } from "./resources/rotation/state";
import type { WipeState } from "./resources/wipe/state";

/** What this run has seen of one reset resource. */
class ResetMemory<State> {
  /** The state that Terraform loaded, as refresh left it. */
  public stored?: State;
  public destroyed = false;
  public planned = false;
  /** For a rotation's witness: whether the plan creates the rotation with no earlier state, and without firing. */
  public declared = false;
  /** For a wipe's witness: the digests of the trigger values for which the plan fires the wipe. */
  public firingTriggers: string[] = [];
}

type ResetIdentity = Partial<Pick<ResetState, "kube_id" | "guard_key" | "moved_from">>;

/** The resets of one kind. */
class ResetMemories<State extends ResetState> {
  private readonly resets = new Map<string, ResetMemory<State>>();

  /** Terraform tells a provider no addresses, so a reset is known by its `guard_key`. Those with none share an entry. */
  public of({ kube_id, guard_key }: ResetIdentity): ResetMemory<State> {
    return entry(this.resets, `${kube_id} ${guard_key}`, ResetMemory<State>);
  }

  public remember(state: State): void {
    const memory = this.of(state);
    const wouldHidePending = !state.guard_key && !state.pending && memory.stored?.pending;
    if (!wouldHidePending) memory.stored = state;
  }

  /** The state that a creation replaces, after a taint or `-replace`. */
  public beingReplaced({ kube_id, guard_key, moved_from }: ResetIdentity, phase: "plan" | "apply"): State | undefined {
    // A state under this key may be that of a reset which has moved, so apply trusts only one that it has destroyed.
    const mustBeDestroyed = phase === "apply" && Boolean(guard_key);
    return [guard_key, ...(moved_from ? [moved_from] : [])]
      .map((key) => this.of({ kube_id, guard_key: key }))
      .find(({ stored, destroyed }) => stored && (destroyed || !mustBeDestroyed))?.stored;
  }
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
  public readonly rotations = new ResetMemories<RotationState>();
  public readonly wipes = new ResetMemories<WipeState>();
  private readonly clusters = new Map<string, ClusterMemory>();

  public cluster(kubeId: string): ClusterMemory {
    return entry(this.clusters, kubeId, ClusterMemory);
  }

  /** Call it once a reset's plan has its warnings. It keeps those of a second plan, which Terraform drops. */
  public notePlan(
    reset: ResetMemory<unknown>,
    { prior, diagnostics }: { prior: unknown; diagnostics: Diagnostics },
  ): void {
    if (reset.planned && !prior) this.hiddenWarnings.push(...diagnostics.list);
    reset.planned = true;
  }
}

function entry<T>(table: Map<string, T>, key: string, Memory: new () => T): T {
  const found = table.get(key) ?? new Memory();
  table.set(key, found);
  return found;
}
