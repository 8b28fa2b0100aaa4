import { LiveCluster } from "../../../ovh/live-cluster";
import { OvertakenError, wipeCluster, WIPE } from "../../../ovh/operations/wipe";
import { ApplyCall, Call, PlanCall, Resource } from "../../../plugin/definitions";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import {
  Attempt,
  factsOf,
  importReset,
  isHeldForCheck,
  notAsPlanned,
  refreshTicket,
  refuseCheckPlan,
} from "../reset/lifecycle";
import { ResetMessages, warnOfUnfinished } from "../reset/messages";
import { planProject } from "../shared/identity";
import { deadlineFor } from "../shared/timeouts";
import { decideWipe, willWipe, WipeDecision } from "./decision";
import { DEFAULT_NODES_POLICY, overtaken, refuseUnsafe, warnOfForgottenTriggers, wipeWording } from "./messages";
import { Attributes, attributes, decodeWipe, StoredWipe, WipeState, withTriggers } from "./state";

type Apply = ApplyCall<Session, Attributes>;

async function plan(call: PlanCall<Session, Attributes>): Promise<void> {
  const { prior, config, planned, session, diagnostics } = call;
  planProject(call);
  const known = knownParts(config);
  const isHeld = isHeldForCheck(WIPE, known.kube_id);
  if (prior && call.replacing.size > 0) return warnOfLosses(prior, call);
  // The constructs add the postcondition `self.pending == null`, which a plan that holds the reset back must meet too.
  planned.pending = null;
  if (prior && isHeld) return;

  const state = prior ?? session.memory.wipes.beingReplaced(known, "plan");
  const stored = decodeWipe(state);
  const decision = isHeld ? {} : decideWipe(factsOf(call, prior, stored));
  const { fire, resume, holdBack } = decision;
  const wording = wipeWording(known);
  const messages = new ResetMessages(wording, known, session);
  refuseUnsafe(decision, config.allow_full_reset !== false && config.allow_full_reset !== UNKNOWN, messages);

  const memory = session.memory.wipes.of(known);
  memory.firingTriggers = decision.firingTriggers ?? [];
  // The plan's log is all that is left of a run that is killed before state is saved, so it lists the restrictions.
  const restrictions =
    fire && state
      ? await session
          .cluster(state)
          .api.getIpRestrictions()
          .catch(() => [])
      : [];
  const isQuiet = holdBack === "declared" && config.guard_key === null;
  if (!isQuiet) await messages.announce(decision, diagnostics, { restrictions });
  session.memory.notePlan(memory, call);

  // The rest of the stack reads an unknown reset_id as "this very plan wipes the cluster".
  const hasNewId = willWipe(decision, stored);
  const callsOvh = hasNewId || resume !== undefined;
  planned.reset_id = hasNewId ? UNKNOWN : stored.resetId;
  // It is known, so that Terraform stops if apply comes to another decision than the plan that was approved.
  planned.fired = hasNewId || stored.resetId !== null;
  if (!prior) {
    if (callsOvh) planned.pending = UNKNOWN;
    const notice = noticeOf(decision, wording.consequence);
    planned.notice = isWhollyKnown([config.skip, config.witnessed]) ? notice : UNKNOWN;
  }
  if (!prior || callsOvh) {
    planned.contents_id = planned.live_contents_id = planned.settled_triggers = UNKNOWN;
    return;
  }
  planned.contents_id = stored.liveContentsId ?? stored.contentsId;
  if (known.triggers === undefined) {
    planned.settled_triggers = UNKNOWN;
  } else if (JSON.stringify(known.triggers) !== JSON.stringify(prior.triggers)) {
    planned.settled_triggers = withTriggers(stored.settledTriggers, known.triggers);
  }
}

/** Says what is forgotten when the plan destroys the resource, or replaces it for another cluster. */
function warnOfLosses(state: WipeState, { diagnostics }: Call<Session>): void {
  warnOfUnfinished("wipe", state, diagnostics);
  if (decodeWipe(state).settledTriggers.length > 0) warnOfForgottenTriggers(state.guard_key, diagnostics);
}

function noticeOf({ fire, holdBack }: WipeDecision, consequence: string): string | null {
  if (holdBack === "wiped-since") return "Does not fire: the cluster has been wiped since this state was last applied.";
  return fire ? `Fires a wipe. ${consequence}` : null;
}

async function apply(prior: WipeState | null, call: Apply): Promise<Partial<WipeState>> {
  const { config, session } = call;
  refuseCheckPlan();
  const stored = decodeWipe(prior ?? session.memory.wipes.beingReplaced(config, "apply"));
  const facts = factsOf(call, prior, stored);
  const decision = decideWipe(facts);
  const messages = new ResetMessages(wipeWording(config), config, session);
  refuseUnsafe(decision, config.allow_full_reset !== false, messages);

  const cluster = session.cluster(config);
  const attempt = new Attempt(decision.resume, stored.resetId, facts.command);
  const wasWipePlanned = call.planned.reset_id === undefined;
  if (decision.fire && !wasWipePlanned) throw notAsPlanned(WIPE);
  // After the signal of a wipe that does not come, Terraform would delete the contents of a live cluster.
  const hasWork = Boolean(decision.fire || decision.resume);
  if (wasWipePlanned && !hasWork) throw notAsPlanned(WIPE);

  try {
    const hasWiped = hasWork && (await carryOut(decision, attempt, call, prior ? "update" : "create"));
    const contents = hasWiped || stored.status === "absent" ? await contentsNow(cluster) : contentsAtRefresh(stored);
    const settled_triggers = withTriggers(stored.settledTriggers, config.triggers);
    return { ...attempt.ids, ...contents, settled_triggers, pending: null };
  } catch (error) {
    const { pending } = attempt;
    const isOvertaken = error instanceof OvertakenError;
    // Until OVH is known to have the request, a changed trigger keeps asking. No other kind of request does.
    const openRequest = isOvertaken || attempt.hasArrived ? undefined : decision.fire;
    const triggers = prior && openRequest ? prior.triggers : config.triggers;
    const settled_triggers = withTriggers(stored.settledTriggers, triggers);
    // While a wipe may yet take effect, state keeps the old UID, by which the next run will notice that it has.
    const isOver = isOvertaken || pending.stage === "failed";
    const before = { contents_id: stored.contentsId, live_contents_id: stored.liveContentsId };
    const contents = isOver ? await contentsNow(cluster) : before;
    call.checkpoint({ ...attempt.ids, ...contents, triggers, settled_triggers, pending });

    // Terraform taints a creation that ends in an error, so one that is `resumable` ends in a warning.
    const taints = !prior && !config.resumable;
    const isCreationUnsent = config.guard_key === null && pending.stage === "unsent";
    let retry: string | undefined;
    if (taints && isCreationUnsent) retry = messages.retryByTaint;
    if (openRequest === "trigger") retry = messages.retryByTrigger(decision);
    const failure = await (isOvertaken ? overtaken(error, messages) : messages.failure(error, pending, retry));
    if (prior || taints) throw failure;
    call.diagnostics.warn(failure.summary, failure.detail);
    return {};
  }
}

/** Does what the decision says, and gives whether the cluster has been wiped. */
async function carryOut(
  decision: WipeDecision,
  attempt: Attempt,
  call: Apply,
  operation: "create" | "update",
): Promise<boolean> {
  const { fire, resume, contentsId } = decision;
  const { config, session } = call;
  const context = {
    cluster: session.cluster(config),
    deadline: deadlineFor(operation, config, session),
    listener: attempt,
  };
  if (fire) {
    await wipeCluster(context, resume, {
      contentsId,
      workerNodesPolicy: config.worker_nodes_policy ?? DEFAULT_NODES_POLICY,
    });
    attempt.callServesRequest();
    return true;
  }

  const hasWiped = (await wipeCluster(context, resume))?.stage === "finished";
  // The rest of the plan counts on the outcome that was signalled.
  const wasWipePlanned = call.planned.reset_id === undefined;
  if (resume?.stage !== "running" || hasWiped === wasWipePlanned) return hasWiped;
  throw new Error(
    hasWiped ? "It has ended since this plan was made." : "Nothing shows that the earlier call took effect.",
  );
}

async function contentsNow(cluster: LiveCluster): Promise<Partial<WipeState>> {
  const now = (await cluster.contents.get()) ?? null;
  return { contents_id: now, live_contents_id: now };
}

function contentsAtRefresh({ contentsId, liveContentsId }: StoredWipe): Partial<WipeState> {
  return { contents_id: liveContentsId ?? contentsId, live_contents_id: liveContentsId };
}

export const fullReset: Resource<Session, Attributes> = {
  description:
    "Wipes the cluster when it is created or a trigger changes: everything inside is lost, while the cluster's id, " +
    "settings and IP restrictions are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes,

  observe: (state, session) => session.memory.wipes.remember(state),

  // Never null: a wipe that left state would be created again, and forget its settled triggers.
  async read(state, { session }) {
    const cluster = session.cluster(state);
    if (!(await cluster.summary.get())) return { notice: null };
    const pending = await refreshTicket(WIPE, cluster, state.pending);
    const live = (await cluster.contents.get()) ?? null;
    const beforeCall = pending?.stage === "failed" ? null : pending?.contents_id;
    const found = {
      notice: null,
      pending,
      live_contents_id: live,
      // Refresh only fills in a missing UID. If it changed one, the plan would have nothing to compare with.
      contents_id: state.contents_id ?? beforeCall ?? live,
      settled_triggers: decodeWipe(state).settledTriggers,
    };
    session.memory.wipes.remember({ ...state, ...found });
    return found;
  },

  plan,
  create: (call) => apply(null, call),
  update: apply,

  planDestroy: warnOfLosses,
  async delete(state, { session }) {
    session.memory.wipes.of(state).destroyed = true;
  },
  import: importReset,
};
