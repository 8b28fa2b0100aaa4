// Decides whether a rotation fires. An unclear case fires, since a missed rotation leaves old credentials working.
// docs/resets.md gives the rules.
import { UNKNOWN } from "../../../plugin/values";
import { Decision, Facts, isAskedByCommand, triggerChanges } from "../reset/decision";
import { StoredRotation } from "./state";

export interface RotationFacts extends Facts<StoredRotation> {
  /** What `rotate_after` makes of the CA's age. */
  readonly age?: "young" | "due" | "outside-window" | "unknown";
}

export function decideRotation(facts: RotationFacts): Decision {
  if (facts.isCreation && facts.config.skip === UNKNOWN) return { undecided: "skip" };
  return { ...findRequest(facts), resume: facts.stored.ticket };
}

function findRequest(facts: RotationFacts): Decision {
  if (isAskedByCommand(facts)) return { fire: "command" };
  const byUser = facts.isCreation ? byCreation(facts) : byTriggers(facts);
  if (byUser.fire) return byUser;
  switch (facts.stored.status) {
    case "owed":
      return { fire: "owed" };
    case "running":
    case "finished":
      // That rotation gives a new CA, so the age of the old one does not count.
      return byUser;
    default:
      return byAge(facts, byUser);
  }
}

function byCreation({ config, stored }: RotationFacts): Decision {
  if (stored.status !== "absent") return config.skip === true ? { holdBack: "skipped" } : { fire: "taint" };
  // If this is not a declaration but a rotation that was lost from state, the witness fires it.
  if (config.skip === true || config.witnessed) return { holdBack: "declared" };
  return { fire: config.guard_key === null ? "creation" : "missing" };
}

function byTriggers({ config, stored }: RotationFacts): Decision {
  const changes = triggerChanges(stored.triggers, config.triggers);
  const edits = changes.filter(({ was }) => was !== null);
  const known = edits.find(({ now }) => now !== UNKNOWN);
  if (known) return { fire: "trigger", trigger: known.key };
  const added = changes.find(({ was }) => was === null);
  const undecided = edits.length > 0 ? "triggers" : undefined;
  return added ? { undecided, holdBack: "first-trigger", trigger: added.key } : { undecided };
}

function byAge({ age, config }: RotationFacts, byUser: Decision): Decision {
  if (age === "due") return { fire: "age" };
  if (age === "unknown") return { ...byUser, undecided: byUser.undecided ?? "rotate_after" };
  // A decision holds one reason for not firing. The witness reports "declared" itself, so "window" may replace that.
  const canNameWindow = !byUser.holdBack || config.witnessed;
  return age === "outside-window" && canNameWindow ? { ...byUser, holdBack: "window" } : byUser;
}

/** Whether the plan tells the rest of the stack that the CA may change in this apply. */
export function mayRotate({ fire, undecided, resume }: Decision): boolean {
  return Boolean(fire || undecided) || resume?.stage === "running";
}
