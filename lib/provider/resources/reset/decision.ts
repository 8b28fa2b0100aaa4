// Whether a reset fires. docs/resets.md gives the rules that the numbers here refer to.
import { UNKNOWN, Unknown } from "../../../plugin/values";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { ResetState } from "./schema";
import { PlannedTriggers, settledTriggers, TriggerChange, triggerChanges, triggerDigest } from "./triggers";

/** All that the decision goes by. Apply decides again and must agree, so the live facts are those that refresh noted. */
export interface Facts {
  readonly isWipe: boolean;
  readonly config: {
    readonly triggers: PlannedTriggers;
    readonly skip: boolean | null | Unknown;
    readonly guard_key: string | null | Unknown;
    readonly witnessed: boolean | null | Unknown;
  };
  /** The state that Terraform loaded and refreshed, if there is any. */
  readonly stored?: ResetState;
  /** With `stored`, a creation is a taint or `-replace`. */
  readonly isCreation: boolean;
  readonly isNewCluster?: boolean;
  /** The id of a request by the `kubecreds` command. */
  readonly command?: string;
  /** What `rotate_after` makes of the CA's age. */
  readonly age?: "young" | "due" | "outside-window" | "unknown";
}

export type Request =
  | { readonly cause: "command" | "taint" | "age" | "creation" | "missing" | "owed" }
  | { readonly cause: "trigger"; readonly key: string; readonly digests: string[] };

export type HoldBack =
  | { readonly why: "declared" | "skipped" | "wiped-since" | "failed-run" | "window" }
  | { readonly why: "settled-trigger" | "first-trigger"; readonly key: string };

export interface Decision {
  /** What an earlier run left, to be seen through. */
  readonly resume?: Ticket;
  /** Why a reset is wanted, if one is. */
  readonly fire?: Request;
  /** The contents that a wipe is meant for, if they are known. */
  readonly contentsId?: string | null;
  /** Why something that looks like a request does not fire. */
  readonly holdBack?: HoldBack;
  /** The unknown input that may yet make it fire. */
  readonly undecided?: string;
  /** The key of a wipe's trigger that is given an empty value. */
  readonly emptyTrigger?: string;
}

export function decide(facts: Facts): Decision {
  const { isWipe, config, stored, isCreation } = facts;
  const changes = triggerChanges(stored?.triggers ?? null, config.triggers);
  const empty = isWipe && changes.find(({ now }) => now !== UNKNOWN && now.trim() === "");
  if (empty) return { emptyTrigger: empty.key };

  const resume = (stored?.pending ?? undefined) as Ticket | undefined;
  if (isCreation && config.skip === UNKNOWN) return { undecided: "skip" };
  const asked = request(facts, changes, resume);
  if (!isWipe || !asked.fire) return { ...asked, resume };

  const [recorded, live] = [stored?.contents_id ?? null, stored?.live_contents_id ?? null];
  // Rule 2. The command asks for the contents that its own plan saw, and all else for those of the last apply.
  if (asked.fire.cause === "command") return { ...asked, resume, contentsId: live ?? recorded };
  const isWipedSince = recorded && live ? recorded !== live : resume?.stage === "finished";
  if (isWipedSince) return { holdBack: { why: "wiped-since" }, resume };
  return { ...asked, resume, contentsId: recorded };
}

function request(facts: Facts, changes: TriggerChange[], pending: Ticket | undefined): Decision {
  const { isWipe, config, stored, isCreation, isNewCluster, command, age } = facts;
  if (command && command !== stored?.reset_id && !isNewCluster) return { fire: { cause: "command" } };

  const own = isCreation ? byCreation(facts, pending) : byTriggers(facts, changes);
  if (own.fire || isWipe) return own;
  // Release 0.1.0 wrote no `owed`, and owed every rotation that it had begun.
  if (pending?.stage === "unsent" && pending.owed !== false) return { fire: { cause: "owed" } };
  if (pending?.stage === "running" || pending?.stage === "finished") return own;
  if (age === "due") return { fire: { cause: "age" } };
  if (age === "unknown") return { ...own, undecided: own.undecided ?? "rotate_after" };
  return age === "outside-window" && (!own.holdBack || config.witnessed)
    ? { ...own, holdBack: { why: "window" } }
    : own;
}

function byCreation({ isWipe, config, stored }: Facts, pending: Ticket | undefined): Decision {
  if (config.skip === true) return { holdBack: { why: stored ? "skipped" : "declared" } };
  const isGuarded = config.guard_key !== null;
  if (!stored) {
    // Rule 4. If this is not a declaration but a lost rotation, the witness knows, and fires it.
    if (config.witnessed || (isGuarded && isWipe)) return { holdBack: { why: "declared" } };
    return { fire: { cause: isGuarded ? "missing" : "creation" } };
  }

  // Rule 1. Terraform taints what fails in creation, and that taint is nobody's consent. Release 0.1.0 left it with
  // `fired` but no id. A wipe with no guard is asked for by its very creation, until that has been sent.
  const hasFailed = pending ? !stored.resumable : stored.fired && stored.reset_id === null;
  const isStillDeclared = !isGuarded && (!pending || pending.stage === "unsent");
  if (isWipe && hasFailed && !isStillDeclared) return { holdBack: { why: "failed-run" } };
  return { fire: { cause: "taint" } };
}

function byTriggers({ isWipe, stored }: Facts, changes: TriggerChange[]): Decision {
  // An empty value that an older release let in counts as none.
  const edits = changes.filter(({ was }) => was !== null && !(isWipe && was.trim() === ""));
  const known = edits.flatMap(({ key, now }) => (now === UNKNOWN ? [] : [{ key, digest: triggerDigest(key, now) }]));
  // Rule 3.
  const settled = isWipe && known.length > 0 ? settledTriggers(stored) : [];
  const fresh = known.filter(({ digest }) => !settled.includes(digest));
  if (fresh.length > 0) {
    return { fire: { cause: "trigger", key: fresh[0].key, digests: fresh.map(({ digest }) => digest) } };
  }

  const undecided = known.length < edits.length ? "triggers" : undefined;
  if (known.length > 0) return { undecided, holdBack: { why: "settled-trigger", key: known[0].key } };
  const added = changes.find((change) => !edits.includes(change));
  return { undecided, holdBack: added && { why: "first-trigger", key: added.key } };
}

/**
 * Whether the plan tells the rest of the stack that this apply resets the cluster. After a wipe, Terraform then deletes
 * what it takes for the old contents, so a wipe that may not happen, or whose result refresh has seen, must not say so.
 */
export function signalsReset({ fire, undecided, resume }: Decision, { isWipe, stored }: Facts): boolean {
  if (fire || undecided) return true;
  if (resume?.stage !== "running") return false;
  return !isWipe || (resume.accepted && (stored?.live_contents_id ?? resume.contents_id) === resume.contents_id);
}

/**
 * Whether a witness fires its rotation, or may have to. A witness is created after its reset. So if the reset has been
 * created anew since, with no earlier state, it was not being declared: a replacement was cut short.
 */
export function isLostRotation(
  witnessed: string | null,
  { declaration_id, after_reset }: Readonly<Record<"declaration_id" | "after_reset", string | null | Unknown>>,
): boolean {
  const hasFiredSince = typeof after_reset === "string";
  return declaration_id !== null && declaration_id !== witnessed && !hasFiredSince;
}
