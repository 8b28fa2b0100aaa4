import { bool, computed, list, map, nullable, object, optional, StateOf, string } from "../../../plugin/schema";
import { ticketAttributes } from "./ticket-attributes";
import { inCluster } from "../shared/identity";
import { resumable } from "../shared/resumable";
import { timeouts } from "../shared/timeouts";

/** What both resets have. */
export const resetAttributes = {
  ...inCluster,
  triggers: optional(
    map(string),
    "A new value for an existing key fires the reset. Adding or removing a key does not.",
  ),
  skip: optional(bool, "Creates the resource without calling OVH, even after a taint."),
  guard_key: optional(
    string,
    "The resource's own address, which the constructs set. With it, a wipe that is created with no earlier state " +
      "does not fire, and a rotation fires with a warning unless it is `witnessed`.",
  ),
  moved_from: optional(string, "The `guard_key` that it had before a `moved` block, so that a taint moves with it."),
  witnessed: optional(
    bool,
    "Whether an `ovhkube_reset_witness` follows it. Creating it with no earlier state then never fires it.",
  ),
  reset_id: computed(nullable(string), "Changes each time the reset fires. Null until it has."),
  notice: computed(nullable(string), "Shows in the plan what a taint or `-replace` will do. Refresh clears it."),
  fired: computed(bool, "Whether this resource has ever called OVH."),
  resumable,
  pending: computed(nullable(object(ticketAttributes)), "The reset that the next apply looks into, if any."),
  timeouts,
};

export const rotationRecords = {
  declaration_id: computed(
    nullable(string),
    "Changes when the resource is created with no earlier state. It is for the witness.",
  ),
};

export const wipeRecords = {
  contents_id: computed(
    nullable(string),
    "The UID of `kube-system` at the last apply. A taint or a trigger wipes only those contents.",
  ),
  live_contents_id: computed(nullable(string), "That UID at the last refresh, if the API server answered."),
  settled_triggers: computed(nullable(list(string)), "Digests of the trigger values that can no longer wipe."),
};

export type ResetAttributes = typeof resetAttributes & typeof rotationRecords & typeof wipeRecords;

/** The state of either reset. Each has only its own records. */
export type ResetState = StateOf<typeof resetAttributes> &
  Partial<StateOf<typeof rotationRecords & typeof wipeRecords>>;
