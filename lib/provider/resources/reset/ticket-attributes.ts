import { bool, computed, list, nullable, number, string } from "../../../plugin/schema";

/** A `Ticket`, as state holds it. */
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
