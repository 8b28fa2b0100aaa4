import { createHash } from "node:crypto";
import { bool, computed, list, nullable, optional, StateOf, string } from "../../../plugin/schema";
import { workerNodesPolicyProblem } from "../../../rules/cluster";
import { Stored } from "../reset/decision";
import { resetAttributes } from "../reset/schema";

export const attributes = {
  ...resetAttributes,
  contents_id: computed(
    nullable(string),
    "The UID of `kube-system` at the last apply. A taint or a trigger wipes only those contents.",
  ),
  live_contents_id: computed(nullable(string), "That UID at the last refresh, if the API server answered."),
  settled_triggers: computed(nullable(list(string)), "Digests of the trigger values that can no longer wipe."),
  worker_nodes_policy: optional(string, "`reinstall` (the default) keeps the machines, and `delete` removes them.", {
    check: workerNodesPolicyProblem,
  }),
  allow_full_reset: optional(bool, "When false, a plan that would fire is refused. Default: true."),
};

export type Attributes = typeof attributes;
export type WipeState = StateOf<Attributes>;

export type StoredWipe = Stored & {
  readonly contentsId: string | null;
  readonly liveContentsId: string | null;
  readonly settledTriggers: string[];
  /** Whether Terraform would have tainted it by itself, as it does when a creation ends in an error. */
  readonly hasFailedInCreation: boolean;
};

export function decodeWipe(state: WipeState | undefined): StoredWipe {
  const common = {
    triggers: state?.triggers ?? null,
    resetId: state?.reset_id ?? null,
    contentsId: state?.contents_id ?? null,
    liveContentsId: state?.live_contents_id ?? null,
    // Release 0.1.0 stored no digests, so the present values count too.
    settledTriggers: withTriggers(state?.settled_triggers ?? [], state?.triggers ?? null),
  };
  if (!state) return { ...common, status: "absent", hasFailedInCreation: false };
  const ticket = state.pending;
  if (ticket) return { ...common, status: ticket.stage, ticket, hasFailedInCreation: !state.resumable };
  // After a failed creation, release 0.1.0 stored `fired` with no id and no ticket.
  return { ...common, status: "idle", hasFailedInCreation: state.fired && state.reset_id === null };
}

/** State keeps digests, since a trigger may hold a secret and a plan would show the old values. */
export function triggerDigest(key: string, value: string): string {
  return createHash("sha256")
    .update(JSON.stringify([key, value]))
    .digest("hex")
    .slice(0, 16);
}

/** Adds the digests of these values to those that can no longer wipe. */
export function withTriggers(settled: string[], triggers: WipeState["triggers"]): string[] {
  const values = Object.entries(triggers ?? {}).filter(([, value]) => value !== null);
  return [...new Set([...settled, ...values.map(([key, value]) => triggerDigest(key, value))])];
}
