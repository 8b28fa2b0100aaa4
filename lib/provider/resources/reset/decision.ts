import { Ticket } from "../../operations/reset-ticket";
import { ConfigOf } from "../../../plugin/schema";
import { Planned, UNKNOWN } from "../../../plugin/values";
import { ResetAttributes, ResetState } from "./schema";

export interface Decision {
  /** A reset that was sent earlier and must be seen through. */
  readonly resume?: Ticket;
  /** Why a new reset is sent, if one is. */
  readonly fire?: string;
  /** The unknown input that may yet make it fire. */
  readonly undecided?: string;
  /** Why a new resource does not fire. */
  readonly holdBack?: "skipped" | "missing";
}

type Config = Planned<ConfigOf<ResetAttributes>>;

/** `earlier` is the state that Terraform loaded for this resource, if this creation replaces one. */
export function decideCreation(config: Config, earlier: ResetState | undefined, destructive: boolean): Decision {
  if (config.skip === true) return { holdBack: "skipped" };
  if (config.skip === UNKNOWN) return { undecided: "skip" };
  if (earlier?.pending?.stage === "running" || earlier?.pending?.stage === "finished") {
    return { resume: earlier.pending as Ticket };
  }
  if (earlier) return { fire: "it is tainted or is being replaced" };
  if (config.guard_key === null) return { fire: "its resource is being created" };
  return destructive ? { holdBack: "missing" } : { fire: "it is missing from state, as after an interrupted apply" };
}

export function decideUpdate(config: Config, prior: ResetState): Decision {
  const pending = (prior.pending ?? undefined) as Ticket | undefined;
  if (pending?.stage === "unsent") return { fire: "the last call had no effect" };

  const triggers = Object.entries(prior.triggers ?? {})
    .map(([key, was]) => ({ key, was, now: config.triggers === UNKNOWN ? UNKNOWN : (config.triggers?.[key] ?? null) }))
    .filter(({ was, now }) => was !== null && now !== null && was !== now);
  const changed = triggers.find(({ now }) => now !== UNKNOWN);
  if (!changed) return { resume: pending, undecided: triggers.length > 0 ? "triggers" : undefined };
  return {
    resume: pending?.stage === "failed" ? undefined : pending,
    fire: `trigger "${changed.key}" has a new value`,
  };
}
