import { Refusal } from "../plugin/diagnostics";
import { optional, string } from "../plugin/schema";
import { shellAddress } from "../rules/shell";

export const importAs = optional(string, "This resource's own address, for the import command that an error may show.");

/** The cluster or pool that already has the name which a new one asks for. */
export interface NameHolder {
  readonly importId: string;
  /** A sentence that says where it is and what it is called, without its full stop. */
  readonly description: string;
}

/**
 * Decides whether a new cluster or pool may take the name of one that is in state. It may if it replaces that one,
 * because it is tainted. It may not if that one has been removed from the code, as happens when a construct is renamed.
 *
 * The provider sees a plain creation in both cases, but only in the second does Terraform also plan a destroy. The two
 * calls come in either order, so each is recorded, and the later one is refused.
 */
export class NameReuse {
  private readonly destroyedIds = new Set<string>();
  private readonly refusalsById = new Map<string, Refusal>();

  /** Call this when a creation takes the name of `holderId`, which is in state. */
  public planCreation(holderId: string, refusal: Refusal): void {
    if (this.destroyedIds.has(holderId)) throw refusal;
    this.refusalsById.set(holderId, refusal);
  }

  public planDestroy(id: string): void {
    this.destroyedIds.add(id);
    const refusal = this.refusalsById.get(id);
    // Without its attribute path, which belongs to the other resource.
    if (refusal) throw new Refusal(refusal.summary, refusal.detail);
  }
}

export function nameTaken(summary: string, holder: NameHolder, address: unknown, otherwise: string): Refusal {
  const target = typeof address === "string" ? shellAddress(address) : "<this resource's address>";
  return new Refusal(
    summary,
    `${holder.description} that this resource does not manage. If it has left the state, or an interrupted run ` +
      `left it, import it with the id "${holder.importId}". Give that as importId on the construct, or run this in ` +
      `the stack's folder:\n\n  terraform import ${target} ${holder.importId}\n\nIf it only has a new address in ` +
      `the code, use addressPath or movedFrom. Otherwise ${otherwise}.`,
    ["name"],
  );
}
