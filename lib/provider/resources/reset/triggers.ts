import { createHash } from "node:crypto";
import { UNKNOWN, Unknown } from "../../../plugin/values";
import { ResetState } from "./schema";

export type PlannedTriggers = Readonly<Record<string, string | null | Unknown>> | null | Unknown;

export interface TriggerChange {
  readonly key: string;
  /** Null for a key that is new. */
  readonly was: string | null;
  readonly now: string | Unknown;
}

/** The triggers that have a value which they did not have. A key that is removed is no change. */
export function triggerChanges(stored: ResetState["triggers"], planned: PlannedTriggers): TriggerChange[] {
  const before = new Map<string, string | null>(Object.entries(stored ?? {}));
  const after = planned === UNKNOWN ? [...before.keys()].map((key) => [key, UNKNOWN] as const) : entriesOf(planned);
  return after.flatMap(([key, now]) => {
    const was = before.get(key) ?? null;
    return now === null || now === was ? [] : [{ key, was, now }];
  });
}

function entriesOf(triggers: Exclude<PlannedTriggers, Unknown>): [string, string | null | Unknown][] {
  return Object.entries(triggers ?? {});
}

/** A trigger may hold a secret, and old ones have no business in a plan. */
export function triggerDigest(key: string, value: string): string {
  return createHash("sha256")
    .update(JSON.stringify([key, value]))
    .digest("hex")
    .slice(0, 16);
}

/** The values that a state has settled on, its own included, with those of `added`. */
export function settledTriggers(stored: Partial<ResetState> | undefined, added?: ResetState["triggers"]): string[] {
  const values = [...entriesOf(stored?.triggers ?? null), ...entriesOf(added ?? null)];
  const digests = values.flatMap(([key, value]) => (typeof value === "string" ? [triggerDigest(key, value)] : []));
  return [...new Set([...(stored?.settled_triggers ?? []), ...digests])];
}
