import { restoreRestrictions } from "../../../ovh/operations/access";
import { findWipeNote } from "../../../ovh/operations/wipe-note";
import { ApplyCall, PlanCall, Resource } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { knownParts, mapFields, UNKNOWN } from "../../../plugin/values";
import { coded } from "../../../rules/reasons";
import { Session } from "../../session";
import { refuseCheckPlan } from "../reset/lifecycle";
import { nameCluster, warnOfUnfinished } from "../reset/messages";
import { refreshRotationTicket } from "../rotation/steps";
import { planProject } from "../shared/identity";
import { deadlineFor } from "../shared/timeouts";
import { warnOfForgottenTriggers } from "../wipe/messages";
import { applyLostRotation, planLostRotation } from "./lost-rotation";
import { compareRestrictions, NO_RESTRICTIONS } from "./restrictions";
import { Attributes, attributes, RestrictionRecords, restrictionRecords, WitnessState } from "./schema";

type Plan = PlanCall<Session, Attributes>;

async function plan(call: Plan): Promise<void> {
  const { prior, config, planned, replacing, session, diagnostics } = call;
  planProject(call);
  diagnostics.list.push(...session.memory.hiddenWarnings.splice(0));
  // A reset that is declared anew under another address must not look like a lost rotation.
  const isSameRotation = config.declaration_id !== null && config.declaration_id === prior?.declaration_id;
  if (prior && config.guard_key !== prior.guard_key && !isSameRotation) replacing.add("guard_key");
  if (prior && replacing.size > 0) return warnOfLosses(prior, call);

  const known = knownParts(planned);
  if (!prior) planned.reset_id = planned.pending = null;
  if (known.kind === "rotation") await planLostRotation(call);
  if (!prior) return;
  if (known.kind === "wipe") refuseSettledTriggers(prior, session);

  const inputs = ["after_reset", "declaration_id", "settled_triggers", "own_address", "timeouts", "pending"] as const;
  const isEdited = inputs.some((name) => JSON.stringify(known[name]) !== JSON.stringify(prior[name]));
  if (!isEdited && !prior.restrictions_lost) return;
  Object.assign(planned, { known_triggers: UNKNOWN, ...mapFields(restrictionRecords, () => UNKNOWN) });
  // A wipe always takes the restrictions away. After a rotation that was not ours, they were more likely removed.
  if (prior.restrictions_lost) await announceOpenServer(call, prior, known.kind === "wipe" || isEdited);
}

/** A wipe that was lost from state has forgotten its settled triggers, and would fire for one of them. */
function refuseSettledTriggers(prior: WitnessState, session: Session): void {
  const { firingTriggers } = session.memory.wipes.of(prior);
  if (firingTriggers.length === 0 || firingTriggers.some((digest) => !prior.known_triggers.includes(digest))) return;
  throw new Refusal(
    coded("A wipe's trigger has had this value before", "trigger-refused"),
    `${prior.guard_key} lost its records in an interrupted apply, and would wipe the cluster again. Nothing was ` +
      "changed. To leave the cluster alone, put the trigger back or give it a new key. To wipe it, give a new value.",
  );
}

async function announceOpenServer(
  { session, diagnostics }: Plan,
  prior: WitnessState,
  restores: boolean,
): Promise<void> {
  const memory = session.memory.cluster(prior.kube_id);
  if (memory.missingAccessAnnounced) return;
  memory.missingAccessAnnounced = true;
  const remedy = restores ? "This apply puts them back" : "If you did not remove them, put them back";
  diagnostics.warn(
    coded("The API server is open to all", "restores-access"),
    `The IP restrictions of ${await nameCluster(prior, session)} are gone, and a ${prior.kind} may be the cause. ` +
      `${remedy}: ${prior.ip_restrictions.join(", ")}.`,
  );
}

/** Says what only this witness knows, when the plan destroys or replaces it. */
function warnOfLosses(state: WitnessState, { diagnostics }: Pick<Plan, "diagnostics">): void {
  const { kube_id, guard_key, known_triggers, settled_triggers } = state;
  warnOfUnfinished("rotation", state, diagnostics);
  // The wipe warns about the values that it holds itself.
  if (known_triggers.some((digest) => !settled_triggers?.includes(digest)))
    warnOfForgottenTriggers(guard_key, diagnostics);
  if (!state.restrictions_lost) return;
  diagnostics.warn(
    "The API server is open to all",
    `The IP restrictions of cluster ${kube_id} are gone, and the resource that would put them back is being ` +
      `destroyed. They were: ${state.ip_restrictions.join(", ")}.`,
  );
}

async function apply(prior: WitnessState | null, call: ApplyCall<Session, Attributes>): Promise<Partial<WitnessState>> {
  refuseCheckPlan();
  const { config, session } = call;
  const cluster = session.cluster(config);
  const isWipe = config.kind === "wipe";
  const deadline = deadlineFor("update", config, session);
  const rotation = prior && !isWipe ? await applyLostRotation(prior, call) : undefined;

  // A reset that an interrupted run sent may still be under way.
  const status = prior?.ip_restrictions.length ? (await cluster.idle(deadline)).status : "READY";
  const compareWith = (known: RestrictionRecords): Promise<RestrictionRecords> =>
    compareRestrictions(cluster, { status, ips: cluster.api.getIpRestrictions() }, known, isWipe);
  let records = await compareWith(prior ?? NO_RESTRICTIONS);
  if (prior && records.restrictions_lost) {
    const isOurLoss = isWipe || rotation?.hasRotated || config.after_reset !== prior.after_reset;
    if (isOurLoss) await restoreRestrictions(cluster, records.ip_restrictions, deadline);
    records = await compareWith(isOurLoss ? records : NO_RESTRICTIONS);
  }
  const known_triggers = [...new Set([...(prior?.known_triggers ?? []), ...(config.settled_triggers ?? [])])];
  return { ...records, reset_id: rotation?.reset_id ?? null, known_triggers };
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
    if (!summary) return { ...NO_RESTRICTIONS, pending: null };
    const pending = await refreshRotationTicket(cluster, state.pending);
    const isWipe = state.kind === "wipe";
    const note = isWipe ? await findWipeNote(state.kube_id) : undefined;
    // Use the note only if state still has the UID from before the wipe.
    const recorded = session.memory.wipes.of(state).stored?.contents_id;
    const known = recorded && recorded === note?.contents_id ? { ...state, ...note } : state;
    const live = { status: summary.status, ips: cluster.ipRestrictionsAtRefresh.get() };
    return { ...(await compareRestrictions(cluster, live, known, isWipe)), pending };
  },

  plan,
  create: (call) => apply(null, call),
  update: apply,

  planDestroy: warnOfLosses,
  delete: async () => undefined,
};
