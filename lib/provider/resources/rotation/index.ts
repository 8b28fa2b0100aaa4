import { randomUUID } from "node:crypto";
import { ROTATION } from "../../../ovh/operations/rotation";
import { ApplyCall, PlanCall, Resource } from "../../../plugin/definitions";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { rotateAfterWarning } from "../../../rules/schedule";
import { Session } from "../../session";
import { Decision } from "../reset/decision";
import { Attempt, factsOf, importReset, isHeldForCheck, notAsPlanned, refuseCheckPlan } from "../reset/lifecycle";
import { ResetMessages, warnOfUnfinished } from "../reset/messages";
import { planProject } from "../shared/identity";
import { deadlineFor } from "../shared/timeouts";
import { demandOpenWindow, judgeAge, noteRefresh, noteRotation } from "./age";
import { decideRotation, mayRotate } from "./decision";
import { Attributes, attributes, decodeRotation, RotationState } from "./state";
import { carryOutRotation, isRequestUsedUp, refreshRotationTicket, ROTATION_WORDING } from "./steps";

async function plan(call: PlanCall<Session, Attributes>): Promise<void> {
  const { prior, config, planned, session, diagnostics } = call;
  planProject(call);
  const known = knownParts(config);
  const isHeld = isHeldForCheck(ROTATION, known.kube_id);
  if (call.replacing.size > 0) return;
  // The constructs add the postcondition `self.pending == null`, which a plan that holds the reset back must meet too.
  planned.pending = null;
  if (prior && isHeld) return;

  const stored = decodeRotation(prior ?? session.memory.rotations.beingReplaced(known, "plan"));
  const { age, opensAt } = await judgeAge(known, call);
  const decision = isHeld ? {} : decideRotation({ ...factsOf(call, prior, stored), age });

  const memory = session.memory.rotations.of(known);
  memory.declared = decision.holdBack === "declared" && !decision.undecided;
  // Only a witness can tell whether its rotation is new or was lost from state, so it does the announcing.
  const isQuiet = memory.declared && (config.witnessed === true || config.guard_key === null);
  const messages = new ResetMessages(ROTATION_WORDING, known, session);
  await messages.announce(isQuiet ? { resume: decision.resume } : decision, diagnostics, { opensAt });
  session.memory.notePlan(memory, call);

  // The rest of the stack reads an unknown reset_id as "this very plan rotates the cluster".
  const hasNewId = mayRotate(decision);
  planned.reset_id = hasNewId ? UNKNOWN : stored.resetId;
  planned.fired = hasNewId ? UNKNOWN : stored.resetId !== null;
  if (prior) return;
  if (hasNewId || decision.resume) planned.pending = UNKNOWN;
  // Under create_before_destroy only the plan sees a taint, and apply would give a witnessed rotation another notice.
  const hasNotice = decision.fire && config.witnessed !== true;
  const notice = hasNotice ? `Fires a rotation. ${ROTATION_WORDING.consequence}` : null;
  planned.notice = isWhollyKnown([config.skip, config.witnessed]) ? notice : UNKNOWN;
}

async function apply(
  prior: RotationState | null,
  call: ApplyCall<Session, Attributes>,
): Promise<Partial<RotationState>> {
  const { config, session, notes } = call;
  refuseCheckPlan();
  const state = prior ?? session.memory.rotations.beingReplaced(config, "apply");
  const facts = factsOf(call, prior, decodeRotation(state));
  const decision = decideRotation({ ...facts, age: (await judgeAge(config, call)).age });
  // The plan left reset_id unknown if it allowed for a rotation.
  const wasRotationPlanned = call.planned.reset_id === undefined;
  if (decision.fire && !wasRotationPlanned) throw notAsPlanned(ROTATION);

  const cluster = session.cluster(config);
  const deadline = deadlineFor(prior ? "update" : "create", config, session);
  const attempt = new Attempt(decision.resume, facts.stored.resetId, facts.command);
  const declaration_id = state ? state.declaration_id : randomUUID();
  const check = decision.fire === "age" ? () => demandOpenWindow(cluster, config.window) : undefined;
  try {
    const hasRotated = await carryOutRotation(decision, { cluster, deadline, listener: attempt }, check);
    // The rotation is done, and must be recorded even if this note cannot be.
    if (hasRotated) await noteRotation(cluster, notes).catch(() => undefined);
    return { ...attempt.ids, declaration_id, pending: null };
  } catch (error) {
    const openRequest = isRequestUsedUp(attempt) ? undefined : decision.fire;
    const triggers = prior && openRequest ? prior.triggers : config.triggers;
    call.checkpoint({ ...attempt.ids, declaration_id, triggers, pending: attempt.pending });

    // Terraform taints a creation that ends in an error. That keeps a request which the creation itself made.
    const isAskedByCreation = openRequest === "taint" || openRequest === "missing" || openRequest === "creation";
    const taints = !prior && (isAskedByCreation || !config.resumable);
    const messages = new ResetMessages(ROTATION_WORDING, config, session);
    const retry = prior && openRequest ? retryOf(decision, messages) : undefined;
    const failure = await messages.failure(error, attempt.pending, taints ? messages.retryByTaint : retry);
    if (prior || taints) throw failure;
    call.diagnostics.warn(failure.summary, failure.detail);
    return {};
  }
}

function retryOf(decision: Decision, messages: ResetMessages): string | undefined {
  if (decision.fire === "age") return `A later deploy rotates it, as long as its CA is too old. ${messages.askAnew}`;
  return decision.fire === "trigger" ? messages.retryByTrigger(decision) : undefined;
}

export const kubeconfigReset: Resource<Session, Attributes> = {
  description:
    "Gives the cluster a new CA when it is created or a trigger changes: every kubeconfig stops working, and " +
    "Kubernetes objects are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes,

  validate({ rotate_after, window }, diagnostics) {
    const warning = rotate_after && rotateAfterWarning(rotate_after);
    if (warning) diagnostics.warn("A very short rotation period", `rotate_after ${warning}`, ["rotate_after"]);
    if (window && rotate_after === null) {
      diagnostics.error("The window has no effect", "It holds back only rotate_after, which is not set.", ["window"]);
    }
  },

  observe: (state, session) => session.memory.rotations.remember(state),

  // Never null: a rotation that left state would be taken for a lost one, and fired.
  async read(state, { session, notes }) {
    const cluster = session.cluster(state);
    if (!(await cluster.summary.get())) return { notice: null };
    const found = { notice: null, pending: await refreshRotationTicket(cluster, state.pending) };
    await noteRefresh(cluster, notes);
    session.memory.rotations.remember({ ...state, ...found });
    return found;
  },

  plan,
  create: (call) => apply(null, call),
  update: apply,

  planDestroy: (state, { diagnostics }) => warnOfUnfinished("rotation", state, diagnostics),
  async delete(state, { session }) {
    session.memory.rotations.of(state).destroyed = true;
  },
  import: importReset,
};
