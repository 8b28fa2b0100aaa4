import { randomUUID } from "node:crypto";
import { ApplyCall, PlanCall, Resource } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { computed, list, nullable, optional, required, StateOf, string } from "../../../plugin/schema";
import { knownParts, mapFields, UNKNOWN } from "../../../plugin/values";
import { oneOf } from "../../../rules/checks";
import { coded } from "../../../rules/reasons";
import { restoreRestrictions } from "../../../ovh/operations/access";
import { NO_CALL } from "../../../ovh/operations/reset-ticket";
import { rotate as sendRotation, ROTATION } from "../../../ovh/operations/rotation";
import { findWipeNote } from "../../../ovh/operations/wipe-note";
import { Session } from "../../session";
import { isHeldForCheck, refuseCheckPlan } from "../reset/lifecycle";
import { ResetMessages, terraformCommand } from "../reset/messages";
import { isLostRotation } from "../rotation/decision";
import { ROTATION_WORDING } from "../rotation/steps";
import { inCluster, planProject } from "../shared/identity";
import { deadlineFor, timeouts } from "../shared/timeouts";
import { lookAtRestrictions, NO_RESTRICTIONS, restrictionRecords } from "./restrictions";

const attributes = {
  ...inCluster,
  kind: required(string, "`rotation` or `wipe`.", { check: oneOf("rotation", "wipe"), replaces: true }),
  guard_key: required(string, "The reset's `guard_key`. A new one replaces it, unless the same rotation has moved."),
  own_address: optional(string, "Its own address, for the commands in its messages."),
  after_reset: optional(string, "The reset's `reset_id`."),
  declaration_id: optional(string, "A rotation's `declaration_id`."),
  settled_triggers: optional(list(string), "A wipe's `settled_triggers`."),
  known_triggers: computed(list(string), "All the `settled_triggers` that it has been given."),
  reset_id: computed(nullable(string), "Changes each time it fires a lost rotation. Null until it has."),
  ...restrictionRecords,
  timeouts,
};
type Attributes = typeof attributes;
type State = StateOf<Attributes>;

async function plan(call: PlanCall<Session, Attributes>): Promise<void> {
  const { prior, config, planned, replacing, session, diagnostics } = call;
  planProject(call);
  diagnostics.list.push(...session.memory.hiddenWarnings.splice(0));
  // A reset that is declared anew under another address must not look like a lost rotation.
  const isSameRotation = config.declaration_id !== null && config.declaration_id === prior?.declaration_id;
  if (prior && config.guard_key !== prior.guard_key && !isSameRotation) replacing.add("guard_key");
  if (replacing.size > 0) return;
  const known = knownParts(planned);
  const { firingTriggers } = session.memory.wipes.of(known);
  const messages = new ResetMessages(ROTATION_WORDING, known, session);
  const isRotation = known.kind === "rotation";
  if (!prior) {
    planned.reset_id = null;
    if (!isRotation || !session.memory.rotations.of(known).declared) return;
    return messages.announce({ holdBack: "declared" }, diagnostics);
  }

  if (firingTriggers.length > 0 && firingTriggers.every((each) => prior.known_triggers.includes(each))) {
    throw new Refusal(
      coded("A wipe's trigger has had this value before", "trigger-refused"),
      `${known.guard_key} lost its records in an interrupted apply, and would wipe the cluster again. Nothing was ` +
        "changed. To leave the cluster alone, put the trigger back or give it a new key. To wipe it, give a new value.",
    );
  }
  const isHeldBack = isHeldForCheck(ROTATION, known.kube_id);
  const isLost = isRotation && !isHeldBack && isLostRotation(prior.declaration_id, config);
  if (isLost) planned.reset_id = UNKNOWN;
  if (isLost && config.after_reset === null) {
    await messages.announce({ fire: "missing" }, diagnostics);
  }

  const inputs = ["after_reset", "declaration_id", "settled_triggers", "own_address", "timeouts"] as const;
  const isEdited = inputs.some((name) => JSON.stringify(known[name]) !== JSON.stringify(prior[name]));
  if (!isEdited && !prior.restrictions_lost) return;
  Object.assign(
    planned,
    mapFields(restrictionRecords, () => UNKNOWN),
    { known_triggers: UNKNOWN },
  );
  if (prior.restrictions_lost) await announceLoss(call, prior, !isRotation || isEdited);
}

/** A wipe always takes the restrictions away. After a rotation that was not ours, they were more likely removed. */
async function announceLoss(call: PlanCall<Session, Attributes>, prior: State, restores: boolean): Promise<void> {
  const memory = call.session.memory.cluster(prior.kube_id);
  if (memory.missingAccessAnnounced) return;
  memory.missingAccessAnnounced = true;
  const remedy = restores ? "This apply puts them back" : "If you did not remove them, put them back";
  call.diagnostics.warn(
    coded("The API server is open to all", "restores-access"),
    `The IP restrictions of ${await new ResetMessages(ROTATION_WORDING, prior, call.session).cluster()} are gone, and a ${prior.kind} may be the ` +
      `cause. ${remedy}: ${prior.ip_restrictions.join(", ")}.`,
  );
}

async function apply(prior: State | null, call: ApplyCall<Session, Attributes>): Promise<Partial<State>> {
  refuseCheckPlan();
  const { config, session } = call;
  const cluster = session.cluster(config);
  const isWipe = config.kind === "wipe";
  const deadline = deadlineFor("update", config, session);
  const fires = prior && !isWipe && isLostRotation(prior.declaration_id, config);
  const reset_id = fires ? await rotate(call) : (prior?.reset_id ?? null);

  // A reset that an interrupted run sent may still be under way.
  const status = prior?.ip_restrictions.length ? (await cluster.idle(deadline)).status : "READY";
  let records = await lookAtRestrictions(cluster, status, prior ?? NO_RESTRICTIONS, isWipe);
  if (prior && records.restrictions_lost) {
    const isOurs = isWipe || fires || config.after_reset !== prior.after_reset;
    if (isOurs) await restoreRestrictions(cluster, records.ip_restrictions, deadline);
    records = await lookAtRestrictions(cluster, status, isOurs ? records : NO_RESTRICTIONS, isWipe);
  }
  const known_triggers = [...new Set([...(prior?.known_triggers ?? []), ...(config.settled_triggers ?? [])])];
  return { ...records, reset_id, known_triggers };
}

async function rotate(call: ApplyCall<Session, Attributes>): Promise<string> {
  const { config, session } = call;
  const settled = { reset_id: randomUUID(), declaration_id: config.declaration_id };
  let ticket = NO_CALL;
  try {
    const deadline = deadlineFor("update", config, session);
    await sendRotation(
      { cluster: session.cluster(config), deadline, listener: { record: (next) => (ticket = next) } },
      undefined,
      {},
    );
  } catch (error) {
    if (ticket.accepted) call.checkpoint(settled);
    const forget = terraformCommand("state rm", config.own_address);
    const standing = `The next deploy asks for it again. To call that off, run:\n\n${forget}\n`;
    throw await new ResetMessages(ROTATION_WORDING, config, session).failure(
      error,
      ticket,
      ticket.accepted ? undefined : standing,
    );
  }
  call.checkpoint(settled);
  return settled.reset_id;
}

export const resetWitness: Resource<Session, Attributes> = {
  description:
    "Follows one reset, and keeps what must outlive it when a replacement is cut short: that it was declared, the " +
    "trigger values that have wiped, and the IP restrictions. It fires a rotation that was lost from state, and puts " +
    "back restrictions that a wipe took away. Creating or destroying it changes nothing in the cluster.",
  attributes,

  // Never null, like the reset: the witness of a deleted cluster is replaced along with it.
  async read(state, { session }) {
    const cluster = session.cluster(state);
    const summary = await cluster.summary.get();
    if (!summary) return NO_RESTRICTIONS;
    const isWipe = state.kind === "wipe";
    const note = isWipe ? await findWipeNote(state.kube_id) : undefined;
    // A note is news only to a state that has not been applied since its wipe.
    const recorded = session.memory.wipes.of(state).stored?.contents_id;
    const known = recorded && recorded === note?.contents_id ? { ...state, ...note } : state;
    return lookAtRestrictions(cluster, summary.status, known, isWipe);
  },

  plan,
  create: (call) => apply(null, call),
  update: apply,

  planDestroy({ restrictions_lost, ip_restrictions, kube_id }, { diagnostics }) {
    if (!restrictions_lost) return;
    diagnostics.warn(
      "The API server is open to all",
      `The IP restrictions of cluster ${kube_id} are gone, and the resource that would put them back is being ` +
        `destroyed. They were: ${ip_restrictions.join(", ")}.`,
    );
  },
  delete: async () => undefined,
};
