/** What a cluster had just before a reset was sent. */
export interface BeforeReset {
  ca_fingerprint: string | null;
  /** The UID of `kube-system`. */
  contents_id: string | null;
  ip_restrictions: string[];
  oidc: string | null;
}

/**
 * The record of one call for a reset. OVH gives no task id, so a later run needs this to tell whether the reset happened.
 * State holds it as `pending`, whose attributes describe each field.
 */
export interface Ticket extends BeforeReset {
  stage: "unsent" | "running" | "failed" | "finished";
  accepted: boolean;
  seen_busy: boolean;
  owed: boolean | null;
  status: string;
  updated_at: string;
  old_ca_seen_at: number | null;
}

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
