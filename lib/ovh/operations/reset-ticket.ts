/**
 * Neither reset has a task id, so this is what lets a later run tell whether one happened. It is stored as it is, so
 * the provider's `ticketAttributes` describe each field.
 */
export interface Ticket {
  stage: "unsent" | "running" | "failed" | "finished";
  accepted: boolean;
  seen_busy: boolean;
  owed: boolean | null;
  status: string;
  updated_at: string;
  ca_fingerprint: string | null;
  old_ca_seen_at: number | null;
  contents_id: string | null;
  ip_restrictions: string[];
  oidc: string | null;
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
