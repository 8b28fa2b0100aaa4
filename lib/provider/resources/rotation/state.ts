import { Ticket } from "../../../ovh/operations/reset-ticket";
import { computed, nullable, object, optional, StateOf, string } from "../../../plugin/schema";
import { durationProblem } from "../../../rules/duration";
import { Stored } from "../reset/decision";
import { resetAttributes } from "../reset/schema";
import { windowAttributes } from "./window";

export const attributes = {
  ...resetAttributes,
  declaration_id: computed(
    nullable(string),
    "Changes when the resource is created with no earlier state. It is for the witness.",
  ),
  rotate_after: optional(string, "Fires once the CA is older than this, such as `90d`.", { check: durationProblem }),
  window: optional(object(windowAttributes), "Holds `rotate_after` back until a deploy falls inside it."),
  declared_at: optional(
    string,
    "The time that `rotate_after` is judged at before the first refresh: `plantimestamp()`.",
  ),
};

export type Attributes = typeof attributes;
export type RotationState = StateOf<Attributes>;

/** `owed` is a call that never arrived, and that the next apply must send again. Only release 0.1.0 stored those. */
export type StoredRotation = Stored<Ticket["stage"] | "owed">;

export function decodeRotation(state: RotationState | undefined): StoredRotation {
  if (!state) return { status: "absent", triggers: null, resetId: null };
  const common = { triggers: state.triggers, resetId: state.reset_id };
  if (!state.pending) return { ...common, status: "idle" };
  // Release 0.1.0 wrote no `owed`, and owed every rotation that it had begun.
  const ticket = { ...state.pending, owed: state.pending.owed ?? true };
  return { ...common, ticket, status: ticket.stage === "unsent" && ticket.owed ? "owed" : ticket.stage };
}
