// What goes into and comes out of the decision whether a reset fires. Each kind of reset makes its own.
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { UNKNOWN, Unknown } from "../../../plugin/values";
import { ResetState } from "./schema";

type PlannedTriggers = Readonly<Record<string, string | null | Unknown>> | null | Unknown;

/** A reset's stored state, decoded. `absent` has no state, and `idle` has no call to look into. */
export type Stored<Status = Ticket["stage"]> = {
  readonly triggers: ResetState["triggers"];
  readonly resetId: string | null;
} & (
  | { readonly status: "absent" | "idle"; readonly ticket?: undefined }
  | { readonly status: Status; readonly ticket: Ticket }
);

/** Terraform plans again during apply and demands the same answer, so live facts are those that refresh has stored. */
export interface Facts<S> {
  readonly config: {
    readonly triggers: PlannedTriggers;
    readonly skip: boolean | null | Unknown;
    readonly guard_key: string | null | Unknown;
    readonly witnessed: boolean | null | Unknown;
  };
  readonly stored: S;
  /** A creation that has stored state is a taint or `-replace`. */
  readonly isCreation: boolean;
  readonly isNewCluster?: boolean;
  /** The id of a request by the `kubecreds` command. */
  readonly command?: string;
}

export type Cause = "command" | "taint" | "trigger" | "creation" | "age" | "missing" | "owed";
export type HoldBack =
  "declared" | "skipped" | "first-trigger" | "window" | "wiped-since" | "failed-run" | "settled-trigger";

export interface Decision {
  /** An earlier run's call, which this run finishes. */
  readonly resume?: Ticket;
  /** Why a reset fires, if one does. */
  readonly fire?: Cause;
  /** Why something that looks like a request does not fire. */
  readonly holdBack?: HoldBack;
  /** The key of the trigger that `fire` or `holdBack` is about. */
  readonly trigger?: string;
  /** The unknown input that may yet make it fire. */
  readonly undecided?: string;
}

/** The id of a request becomes the `reset_id`, so each is served once. A new cluster is never reset. */
export function isAskedByCommand({ command, stored, isNewCluster }: Facts<{ resetId: string | null }>): boolean {
  return Boolean(command) && command !== stored.resetId && !isNewCluster;
}

export interface TriggerChange {
  readonly key: string;
  /** Null for a key that is new. */
  readonly was: string | null;
  readonly now: string | Unknown;
}

/** The triggers that have a value which they did not have. A key that is removed is no change. */
export function triggerChanges(stored: ResetState["triggers"], planned: PlannedTriggers): TriggerChange[] {
  const before = new Map<string, string | null>(Object.entries(stored ?? {}));
  const after: [string, string | null | Unknown][] =
    planned === UNKNOWN ? [...before.keys()].map((key) => [key, UNKNOWN]) : Object.entries(planned ?? {});
  return after.flatMap(([key, now]) => {
    const was = before.get(key) ?? null;
    return now === null || now === was ? [] : [{ key, was, now }];
  });
}
