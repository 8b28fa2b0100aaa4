import { Ticket } from "../../../ovh/operations/reset-ticket";
import {
  bool,
  computed,
  list,
  map,
  nullable,
  number,
  object,
  optional,
  StateOf,
  string,
  Type,
} from "../../../plugin/schema";
import { inCluster } from "../shared/identity";
import { resumable } from "../shared/resumable";
import { timeouts } from "../shared/timeouts";

/** A `Ticket`, as state holds it. */
const ticketAttributes = {
  stage: computed(
    string as Type<Ticket["stage"]>,
    "`unsent`, `running`, `failed`, or `finished` but for the steps that follow it.",
  ),
  accepted: computed(bool, "Whether OVH's reply arrived."),
  seen_busy: computed(bool, "Whether the cluster has left READY since."),
  owed: computed(nullable(bool), "Whether a rotation that proves never to have arrived is sent again."),
  status: computed(string, "The cluster's status before the call. Empty if no call was made."),
  updated_at: computed(string, "The cluster's last change before the call."),
  ca_fingerprint: computed(nullable(string), "The CA before the call."),
  old_ca_seen_at: computed(nullable(number), "When a refresh last found a running rotation still serving that CA."),
  contents_id: computed(nullable(string), "The UID of `kube-system` before the call, if the API server answered."),
  ip_restrictions: computed(list(string), "The IP restrictions to put back."),
  oidc: computed(nullable(string), "The OIDC settings to put back, as JSON."),
};

export const pendingTicket = nullable(object(ticketAttributes));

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
  pending: computed(pendingTicket, "The reset that the next apply looks into, if any."),
  timeouts,
};

export type ResetState = StateOf<typeof resetAttributes>;
