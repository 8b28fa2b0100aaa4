import { bool, computed, list, nullable, optional, required, StateOf, string } from "../../../plugin/schema";
import { oneOf } from "../../../rules/checks";
import { pendingTicket } from "../reset/schema";
import { inCluster } from "../shared/identity";
import { timeouts } from "../shared/timeouts";

/** The last known IP restrictions, and enough about the cluster then to tell their loss from their removal. */
export const restrictionRecords = {
  ip_restrictions: computed(list(string), "The cluster's last known IP restrictions."),
  ca_fingerprint: computed(nullable(string), "The CA when they were last seen."),
  contents_id: computed(nullable(string), "The UID of `kube-system` when they were last seen."),
  restrictions_lost: computed(bool, "Whether they are gone, and a reset may be the cause."),
};

export const attributes = {
  ...inCluster,
  kind: required(string, "`rotation` or `wipe`.", { check: oneOf("rotation", "wipe"), replaces: true }),
  guard_key: required(string, "The reset's `guard_key`. A new one replaces it, unless the same rotation has moved."),
  own_address: optional(string, "Its own address, for the commands in its messages."),
  after_reset: optional(string, "The reset's `reset_id`."),
  declaration_id: optional(string, "A rotation's `declaration_id`."),
  settled_triggers: optional(list(string), "A wipe's `settled_triggers`."),
  known_triggers: computed(list(string), "All the `settled_triggers` that it has been given."),
  reset_id: computed(nullable(string), "Changes each time it fires a lost rotation. Null until it has."),
  pending: computed(pendingTicket, "The lost rotation that it has sent, if the next apply must look into it."),
  ...restrictionRecords,
  timeouts,
};

export type Attributes = typeof attributes;
export type WitnessState = StateOf<Attributes>;
export type RestrictionRecords = StateOf<typeof restrictionRecords>;
