import { bool, computed, list, nullable, number, StateOf, string } from "../../plugin/schema";

/** Neither reset has a task id, so this is what lets a later run tell whether one happened. */
export const ticketAttributes = {
  stage: computed(string, "`unsent`, `running`, `failed`, or `finished` but for the steps that follow it."),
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

export type Ticket = StateOf<typeof ticketAttributes> & { stage: "unsent" | "running" | "failed" | "finished" };

/** Stands for a reset that ended before OVH took any call. */
export const NO_CALL: Ticket = {
  stage: "unsent",
  accepted: false,
  seen_busy: false,
  owed: false,
  status: "",
  updated_at: "",
  ca_fingerprint: null,
  old_ca_seen_at: null,
  contents_id: null,
  ip_restrictions: [],
  oidc: null,
};
