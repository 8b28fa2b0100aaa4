// Decides whether a wipe fires. An unclear case does not fire, since a wipe destroys data. docs/resets.md gives the rules.
import { UNKNOWN } from "../../../plugin/values";
import { Decision, Facts, isAskedByCommand, TriggerChange, triggerChanges } from "../reset/decision";
import { StoredWipe, triggerDigest } from "./state";

export type WipeFacts = Facts<StoredWipe>;

export interface WipeDecision extends Decision {
  /** The contents that it is meant for, if they are known. */
  readonly contentsId?: string | null;
  /** The digests of the trigger values that fire it. */
  readonly firingTriggers?: string[];
  /** The key of a trigger that is given an empty value, which is refused. */
  readonly emptyTrigger?: string;
}

export function decideWipe(facts: WipeFacts): WipeDecision {
  const { config, stored, isCreation } = facts;
  const changes = triggerChanges(stored.triggers, config.triggers);
  const empty = changes.find(({ now }) => now !== UNKNOWN && now.trim() === "");
  if (empty) return { emptyTrigger: empty.key };
  if (isCreation && config.skip === UNKNOWN) return { undecided: "skip" };

  const resume = stored.ticket;
  // The command asks about the contents that its own plan saw. Other requests are about those of the last apply.
  if (isAskedByCommand(facts))
    return { fire: "command", resume, contentsId: stored.liveContentsId ?? stored.contentsId };
  const request = isCreation ? byCreation(facts) : byTriggers(stored, changes);
  if (!request.fire) return { ...request, resume };
  if (isWipedSinceLastApply(stored)) return { holdBack: "wiped-since", resume };
  return { ...request, resume, contentsId: stored.contentsId };
}

function isWipedSinceLastApply({ contentsId, liveContentsId, status }: StoredWipe): boolean {
  return contentsId && liveContentsId ? contentsId !== liveContentsId : status === "finished";
}

function byCreation({ config, stored }: WipeFacts): WipeDecision {
  // A wipe with no guard_key is written in plain HCL, and creating it is the request.
  const isAskedByCreation = config.guard_key === null;
  if (stored.status === "absent") {
    const isDeclaration = config.skip === true || config.witnessed || !isAskedByCreation;
    return isDeclaration ? { holdBack: "declared" } : { fire: "creation" };
  }
  if (config.skip === true) return { holdBack: "skipped" };

  // Terraform taints a failed creation by itself. Do not treat that as a request to wipe.
  const isCreationUnsent = isAskedByCreation && (stored.status === "idle" || stored.status === "unsent");
  return stored.hasFailedInCreation && !isCreationUnsent ? { holdBack: "failed-run" } : { fire: "taint" };
}

function byTriggers({ settledTriggers }: StoredWipe, changes: TriggerChange[]): WipeDecision {
  // Release 0.1.0 accepted empty values. One that it stored counts as no value.
  const edits = changes.filter(({ was }) => was?.trim());
  const known = edits.flatMap(({ key, now }) => (now === UNKNOWN ? [] : [{ key, digest: triggerDigest(key, now) }]));
  const fresh = known.filter(({ digest }) => !settledTriggers.includes(digest));
  if (fresh.length > 0)
    return { fire: "trigger", trigger: fresh[0].key, firingTriggers: fresh.map(({ digest }) => digest) };

  if (known.length < edits.length) return { undecided: "triggers" };
  if (known.length > 0) return { holdBack: "settled-trigger", trigger: known[0].key };
  return changes.length > 0 ? { holdBack: "first-trigger", trigger: changes[0].key } : {};
}

/**
 * Whether the plan tells the rest of the stack that this apply wipes the cluster. Terraform then deletes what it takes
 * for the old contents, so a wipe that may not happen, or whose result refresh has seen, must not say so.
 */
export function willWipe({ fire, resume }: WipeDecision, { liveContentsId }: StoredWipe): boolean {
  if (fire) return true;
  if (resume?.stage !== "running" || !resume.accepted) return false;
  return liveContentsId === null || liveContentsId === resume.contents_id;
}
