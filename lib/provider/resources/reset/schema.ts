import { ticketAttributes } from "../../operations/reset-ticket";
import { bool, computed, map, nullable, object, optional, StateOf, string } from "../../../plugin/schema";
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
  skip: optional(bool, "Creates the resource without calling OVH."),
  guard_key: optional(
    string,
    "The resource's own address, which the constructs set. With it, a creation that follows no earlier state of " +
      "this resource counts as doubtful: a kubeconfig reset then fires with a warning, and a full reset does not fire.",
  ),
  reset_id: computed(nullable(string), "Changes each time the reset fires. Null until it has."),
  notice: computed(nullable(string), "Shows in the plan what a taint or `-replace` will do. Refresh clears it."),
  fired: computed(bool, "Whether this resource has ever called OVH."),
  resumable,
  pending: computed(nullable(object(ticketAttributes)), "The reset that the next apply resumes, if any."),
  timeouts,
};

export type ResetAttributes = typeof resetAttributes;
export type ResetState = StateOf<ResetAttributes>;
