import { Refusal } from "../plugin/diagnostics";
import { optional, string } from "../plugin/schema";
import { shellAddress } from "../rules/shell";

export const importAs = optional(string, "This resource's own address, for the import command that an error may show.");

/** A cluster or pool that has the name which a new one asks for. */
export interface Namesake {
  readonly importId: string;
  /** A sentence that says where it is and what it is called, without its full stop. */
  readonly description: string;
}

/**
 * Tells a resource's own tainted predecessor, whose name it may take, from any other namesake. Terraform shows both
 * as a plain creation. It loads the predecessor's state first, and plans a destruction only for a resource that has
 * left the code, before or after the creation: whichever of the two comes second is refused.
 */
export class Namesakes {
  private readonly leavingTheCode = new Set<string>();
  private readonly succeeded = new Map<string, Refusal>();

  /** Throws `refusal` unless `id`, which is in state, may be the caller's own predecessor. */
  public succeed(id: string, refusal: Refusal): void {
    if (this.leavingTheCode.has(id)) throw refusal;
    this.succeeded.set(id, refusal);
  }

  public leaveTheCode(id: string): void {
    this.leavingTheCode.add(id);
    const refusal = this.succeeded.get(id);
    if (refusal) throw new Refusal(refusal.summary, refusal.detail);
  }
}

export function nameTaken(summary: string, namesake: Namesake, address: unknown, otherwise: string): Refusal {
  const target = typeof address === "string" ? shellAddress(address) : "<this resource's address>";
  return new Refusal(
    summary,
    `${namesake.description} that this resource does not manage. If it has left the state, or an interrupted run ` +
      `left it, import it with the id "${namesake.importId}". Give that as importId on the construct, or run this in ` +
      `the stack's folder:\n\n  terraform import ${target} ${namesake.importId}\n\nIf it only has a new address in ` +
      `the code, use addressPath or movedFrom. Otherwise ${otherwise}.`,
    ["name"],
  );
}
