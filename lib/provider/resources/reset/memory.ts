import { Session } from "../../session";
import { ResetState } from "./schema";

interface Identity {
  readonly kube_id?: string;
  readonly guard_key?: string | null;
}

/**
 * Terraform plans a tainted resource as if it were new, but loads its state first. Having seen that state is the only
 * proof that a creation is a taint, and the only way to learn that the tainted reset is still under way.
 */
export class ResetMemory {
  public remember(state: ResetState, session: Session): void {
    const known = this.recall(state, session);
    // Resets with no guard_key share a key, and one that is idle must not hide one that is running.
    if (state.pending || !known?.pending) session.memoryOf<ResetState>(this).set(keyOf(state), state);
  }

  /** Whether this run has planned that reset before. */
  public notePlan(identity: Identity, session: Session): boolean {
    const plans = session.memoryOf<true>(this.notePlan);
    const isRepeat = plans.has(keyOf(identity));
    plans.set(keyOf(identity), true);
    return isRepeat;
  }

  public recall(identity: Identity, session: Session): ResetState | undefined {
    return session.memoryOf<ResetState>(this).get(keyOf(identity));
  }
}

function keyOf({ kube_id, guard_key }: Identity): string {
  return JSON.stringify([kube_id, guard_key]);
}
