import { randomUUID } from "node:crypto";
import { inspectReset, ResetRun } from "../../operations/reset";
import { ResetKind } from "../../operations/reset-kinds";
import { Ticket } from "../../operations/reset-ticket";
import { ApplyCall, PlanCall, Resource, ResourceCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { ConfigOf } from "../../../plugin/schema";
import { knownParts, Planned, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import { parseImportId, planProject } from "../shared/identity";
import { reportUnfinished } from "../shared/resumable";
import { deadlineFor } from "../shared/timeouts";
import { announce } from "./announcements";
import { decideCreation, decideUpdate, Decision } from "./decision";
import { ResetMemory } from "./memory";
import { ResetAttributes, ResetState } from "./schema";

/** What a reset resource adds to the lifecycle that both share. */
export interface ResetPolicy<A> {
  readonly description: string;
  readonly attributes: A;
  kind(config: Partial<ConfigOf<A>>): ResetKind;
  /** Has the last word on a decision, in plan and in apply alike. It may refuse. */
  review(decision: Decision, config: Planned<ConfigOf<A>>, call: ResourceCall<Session>): Promise<Decision> | Decision;
  onRefresh?(call: ResourceCall<Session>): void;
  onFinished?(config: ConfigOf<A>, call: ResourceCall<Session>): Promise<void>;
}

export function resetResource<A extends ResetAttributes>(specific: ResetPolicy<A>): Resource<Session, ResetAttributes> {
  // The lifecycle reads only the shared attributes, and hands the whole configuration on.
  const policy = specific as unknown as ResetPolicy<ResetAttributes>;
  const memory = new ResetMemory();

  async function decide(
    prior: ResetState | null,
    call: ResourceCall<Session> & { config: Planned<ConfigOf<ResetAttributes>> },
  ): Promise<Decision> {
    const { config, session } = call;
    const known = knownParts(config);
    const decision = prior
      ? decideUpdate(config, prior)
      : decideCreation(config, memory.recall(known, session), policy.kind(known).destructive);
    return policy.review(decision, config, call);
  }

  async function plan(call: PlanCall<Session, ResetAttributes>): Promise<void> {
    const { prior, config, planned, replacing, session } = call;
    planProject(call);
    if (replacing.size > 0) return;
    const kind = policy.kind(knownParts(config));
    const decision = await decide(prior, call);
    const { fire, resume, undecided } = decision;
    await announce(kind, decision, call);
    // With -replace, Terraform plans twice and hides the second plan's warnings. The connection repeats them.
    const isSecondPlan = memory.notePlan(knownParts(config), session) && !prior;
    if (isSecondPlan) session.hiddenWarnings.push(...call.diagnostics.list);
    // The same whatever the reason: under create_before_destroy, apply cannot tell a taint from a missing resource.
    const notice = config.skip !== true && (fire || resume) ? `Fires a ${kind.noun}. ${kind.consequence}` : null;
    if (!prior) planned.notice = config.skip === UNKNOWN ? UNKNOWN : notice;

    const earlier = prior ?? (resume && memory.recall(knownParts(config), session));
    // Others read an unknown reset_id as "this very plan resets the cluster".
    const resets = fire || undecided || (resume && resume.stage !== "finished");
    planned.reset_id = resets ? UNKNOWN : (earlier?.reset_id ?? null);
    // Known for a wipe, so that Terraform stops if apply comes to another decision than the plan that was approved.
    const fired = Boolean(fire || resume || earlier?.fired);
    planned.fired = resets && !kind.destructive ? UNKNOWN : fired;
    planned.pending = !prior && (resets || resume) ? UNKNOWN : null;
  }

  async function apply(
    prior: ResetState | null,
    call: ApplyCall<Session, ResetAttributes>,
  ): Promise<Partial<ResetState>> {
    const { session, config, planned } = call;
    const { fire, resume } = await decide(prior, call);
    if (!fire && !resume) return { fired: prior?.fired ?? false };
    const kind = policy.kind(config);
    if (planned.reset_id !== undefined && fire) {
      throw new Refusal(`The ${kind.noun} was not planned`, "Nothing was sent. Plan again.");
    }

    const cluster = session.cluster(config);
    const deadline = deadlineFor(prior ? "update" : "create", config, session);
    let reached: Ticket | undefined = resume;
    const run = (changes: Partial<ResetState>, earlier?: Ticket): Promise<void> =>
      new ResetRun(kind, cluster, deadline, {
        record(ticket) {
          reached = ticket;
          call.checkpoint({ ...changes, fired: true, pending: ticket });
        },
      }).run(earlier);

    // A creation that fails stays in state, tainted, so that the next apply knows that the reset is still owed.
    if (!prior) call.checkpoint({ pending: resume ?? null });
    try {
      const resumedId = (prior ?? memory.recall(config, session))?.reset_id ?? randomUUID();
      if (resume) await run({ reset_id: resumedId }, resume);
      if (fire) await run({ reset_id: randomUUID(), triggers: config.triggers });
      await policy.onFinished?.(config, call);
      return { pending: null, fired: true, ...(!fire && { reset_id: resumedId }) };
    } catch (error) {
      if (prior || !reached) throw error;
      return reportUnfinished(error, call, "The next apply takes it up where it stopped.");
    }
  }

  return {
    description: policy.description,
    attributes: policy.attributes,
    observe: (state, session) => memory.remember(state, session),

    // Never null: a reset that left state would be created, and so fired, again.
    async read(state, call) {
      policy.onRefresh?.(call);
      let pending = state.pending as Ticket | null;
      const cluster = call.session.cluster(state);
      if ((pending?.stage === "running" || pending?.stage === "failed") && (await cluster.summary.get())) {
        pending = (await inspectReset(policy.kind({}), cluster, pending)).ticket;
        memory.remember({ ...state, pending }, call.session);
      }
      return { pending, notice: null };
    },

    plan,
    create: (call) => apply(null, call),
    update: apply,
    delete: async () => undefined,
    import: (id) => ({ ...parseImportId(id, "service_name", "kube_id"), fired: false }),
  };
}
