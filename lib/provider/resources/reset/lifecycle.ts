import { Call, PlanCall, Resource, ResourceCall } from "../../../plugin/definitions";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { inspectReset } from "../../../ovh/operations/reset-progress";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { isHeld, REQUEST_VARIABLE } from "../../../rules/reset-request";
import { Session } from "../../session";
import { parseImportId, planProject } from "../shared/identity";
import { announce, restrictionsOf } from "./announcements";
import { applyReset } from "./apply";
import { assess, memoryOf, ResetPolicy, subjectOf } from "./assessment";
import { signalsReset } from "./decision";
import { ResetAttributes, ResetState } from "./schema";

const DROPPED = "Does not fire: the cluster has been wiped since this state was last applied.";

/** The plan lists them, since its log is all that is left of a run that is killed before state is saved. */
function restrictionsAtStake(state: ResetState, session: Session): Promise<string[]> {
  return session
    .cluster(state)
    .api.getIpRestrictions()
    .catch(() => []);
}

/** The life of a reset resource. `specific` holds what differs between a rotation and a wipe. */
export function resetResource<A>(specific: ResetPolicy<A>): Resource<Session, ResetAttributes> {
  // The lifecycle reads only the shared attributes, and hands the whole configuration on.
  const policy = specific as unknown as ResetPolicy<ResetAttributes>;

  function remember(state: ResetState, session: Session): void {
    const memory = memoryOf(policy, state, session);
    // Resets with no guard_key share a memory, and one that is idle must not hide one that is running.
    if (state.guard_key || state.pending || !memory.stored?.pending) memory.stored = state;
  }

  /** Never null: a reset that left state would be created again, and forget what it has settled. */
  async function read(state: ResetState, call: ResourceCall<Session>): Promise<Partial<ResetState>> {
    const cluster = call.session.cluster(state);
    if (!(await cluster.summary.get())) return { notice: null };
    let pending = state.pending as Ticket | null;
    if (pending?.status && pending.stage !== "finished") {
      pending = (await inspectReset(policy.kind({}), cluster, pending)).ticket;
    }
    const found = { pending, notice: null, ...(await policy.refresh({ ...state, pending }, cluster, call.notes)) };
    remember({ ...state, ...found }, call.session);
    return found;
  }

  async function plan(call: PlanCall<Session, ResetAttributes>): Promise<void> {
    const { prior, config, planned, replacing, session, diagnostics } = call;
    planProject(call);
    if (replacing.size > 0) return;
    // Any change, even of its records, would make Terraform postpone the data sources that come after it.
    if (prior && isHeld(policy.kind({}).noun, prior.kube_id, process.env[REQUEST_VARIABLE])) {
      planned.pending = null;
      return;
    }
    const assessment = await assess(policy, prior, call, "plan");
    const { decision, facts, kind } = assessment;
    const { fire, resume, holdBack } = decision;

    const memory = memoryOf(policy, knownParts(config), session);
    const isSecondPlan = memory.planned && !prior;
    memory.planned = true;
    memory.declared = holdBack?.why === "declared" && !decision.undecided;
    memory.firingTriggers = fire?.cause === "trigger" ? fire.digests : [];
    // Whether a witnessed rotation is new or lost is for its witness to say.
    const isLeftToWitness = !kind.destructive && config.witnessed === true;
    const isQuiet = memory.declared && (isLeftToWitness || config.guard_key === null);
    const said = isQuiet ? { ...decision, holdBack: undefined } : decision;
    if (Object.values(said).some(Boolean)) {
      const restrictions =
        fire && kind.destructive && facts.stored ? await restrictionsAtStake(facts.stored, session) : [];
      announce(said, { ...(await subjectOf(assessment, call)), restrictions }, diagnostics);
    }
    if (isSecondPlan) session.memory.hiddenWarnings.push(...diagnostics.list);

    const earlierId = facts.stored?.reset_id ?? null;
    // Others read an unknown reset_id as "this very plan resets the cluster".
    const signals = signalsReset(decision, facts);
    planned.reset_id = signals ? UNKNOWN : earlierId;
    // Known for a wipe, so that Terraform stops if apply comes to another decision than the plan that was approved.
    planned.fired = signals && !kind.destructive ? UNKNOWN : signals || earlierId !== null;
    planned.pending = !prior && (signals || resume) ? UNKNOWN : null;
    if (!prior) {
      // Under create_before_destroy, a witnessed rotation learns only in the plan that it is tainted.
      const notice = fire && !isLeftToWitness ? `Fires a ${kind.noun}. ${kind.consequence}` : null;
      const isDropped = holdBack?.why === "wiped-since";
      planned.notice = isWhollyKnown([config.skip, config.witnessed]) ? (isDropped ? DROPPED : notice) : UNKNOWN;
    }
    policy.planRecords(call, Boolean(signals || resume));
  }

  /** Once the resource is gone, nothing else may know what its reset took away. */
  function warnOfRestrictions({ pending, kube_id }: ResetState, { diagnostics }: Call<Session>): void {
    const ips = pending && pending.stage !== "unsent" && restrictionsOf(pending as Ticket, String);
    if (!ips) return;
    diagnostics.warn(
      "The API server may be open to all",
      `A ${policy.kind({}).noun} of cluster ${kube_id} did not finish, and its resource is being destroyed. If the ` +
        `cluster stays, check that it has its IP restrictions, which were: ${ips}.`,
    );
  }

  return {
    description: policy.description,
    attributes: policy.attributes,
    validate: policy.validate,
    observe: remember,
    read,
    plan,
    create: (call) => applyReset(policy, null, call),
    update: (prior, call) => applyReset(policy, prior, call),

    planDestroy: warnOfRestrictions,
    async delete(state, { session }) {
      memoryOf(policy, state, session).destroyed = true;
    },
    import: (id) => ({ ...parseImportId(id, "service_name", "kube_id"), fired: false }),
  };
}
