import { randomUUID } from "node:crypto";
import { ApplyCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { OvertakenError, ResetOrder, ResetRun } from "../../../ovh/operations/reset";
import { NO_CALL, Ticket } from "../../../ovh/operations/reset-ticket";
import { Session } from "../../session";
import { deadlineFor } from "../shared/timeouts";
import { howToCallOff, Subject } from "./announcements";
import { assess, Assessment, Outcome, ResetPolicy, subjectOf } from "./assessment";
import { explainEnding } from "./endings";
import { ResetAttributes, ResetState } from "./schema";

type Call = ApplyCall<Session, ResetAttributes>;
type Policy = ResetPolicy<ResetAttributes>;

export async function applyReset(policy: Policy, prior: ResetState | null, call: Call): Promise<Partial<ResetState>> {
  const assessment = await assess(policy, prior, call, "apply");
  const { kind, decision } = assessment;
  const isSignalled = call.planned.reset_id === undefined;
  // After the signal of a wipe that does not come, Terraform would delete the contents of a live cluster.
  const isAsPlanned = decision.fire ? isSignalled : !(kind.destructive && isSignalled && !decision.resume);
  if (!isAsPlanned) throw new Refusal(`The ${kind.noun} is not as planned`, "Nothing was sent. Plan again.");
  return new ResetApply(policy, prior, call, assessment).run();
}

/** Carries out one decision, and keeps state true to what OVH has been told, wherever that stops. */
class ResetApply {
  private ticket: Ticket | undefined;
  private resetId: string | null;
  /** Whether the ticket stands for this apply's request, and not only for an earlier one. */
  private isAdopted = false;

  constructor(
    private readonly policy: Policy,
    private readonly prior: ResetState | null,
    private readonly call: Call,
    private readonly assessment: Assessment,
  ) {
    this.ticket = assessment.decision.resume;
    this.resetId = assessment.facts.stored?.reset_id ?? null;
  }

  public async run(): Promise<Partial<ResetState>> {
    const { fire, resume } = this.assessment.decision;
    if (!fire && !resume) return this.stateAfter("idle", true);
    let last: Ticket | undefined;
    try {
      last = await this.work();
    } catch (error) {
      return this.fail(error);
    }
    const isDone = Boolean(fire) || last?.stage === "finished";
    if (fire && !this.isAdopted) this.adopt();
    return this.stateAfter(isDone ? "done" : "idle", true);
  }

  private async work(): Promise<Ticket | undefined> {
    const { policy, call } = this;
    const { kind, decision } = this.assessment;
    const { fire, resume } = decision;
    const cluster = call.session.cluster(call.config);
    const order: ResetOrder | undefined = fire && {
      contentsId: decision.contentsId,
      isOwed: !kind.destructive && fire.cause !== "command" && fire.cause !== "age",
      needsCaChangeAfterApplyBegan: fire.cause === "command",
      check: async () => policy.beforeSending?.(fire, call.config, cluster),
    };
    const deadline = deadlineFor(this.prior ? "update" : "create", call.config, call.session);
    const last = await new ResetRun(kind, cluster, deadline, {
      adopt: () => this.adopt(),
      record: (ticket) => (this.ticket = ticket),
    }).run(resume, order);

    if (fire || resume?.stage !== "running") return last;
    const isSignalled = call.planned.reset_id === undefined;
    // The rest of the plan counts on one outcome or the other, and a rotation that did not happen is a failure.
    if (last && last.stage !== "finished" && isSignalled)
      throw new Error("Nothing shows that the earlier call took effect.");
    if (last?.stage === "finished" && !isSignalled) throw new Error("It has ended since this plan was made.");
    return last;
  }

  private adopt(): void {
    this.isAdopted = true;
    this.resetId = this.assessment.facts.command ?? randomUUID();
  }

  private async fail(error: unknown): Promise<Partial<ResetState>> {
    const { prior, call } = this;
    const { kind, decision } = this.assessment;
    const isOvertaken = error instanceof OvertakenError;
    const reached = { ...(this.ticket ?? NO_CALL), old_ca_seen_at: null };
    const ticket = reached.stage === "unsent" ? { ...reached, owed: false } : reached;
    // A request is used up once OVH is known to have it. Until then, what the user can see and take back still stands.
    const hasArrived =
      ticket.accepted || ticket.stage === "finished" || (ticket.stage === "failed" && ticket.seen_busy);
    const isUsedUp =
      isOvertaken || (this.isAdopted && ticket.stage !== "unsent" && (hasArrived || ticket.owed === true));
    const stands = decision.fire && !isUsedUp ? decision.fire : undefined;

    // An error would taint a creation. That suits a rotation that was asked for by a taint, and nothing else.
    const isRotationByTaint = !kind.destructive && ["taint", "missing", "creation"].includes(stands?.cause ?? "");
    const taints = !prior && (isRotationByTaint || !call.config.resumable);
    const result = isOvertaken ? "overtaken" : ticket.stage === "failed" ? "failed" : "open";
    call.checkpoint({ ...(await this.stateAfter(result, !stands)), pending: ticket });

    const subject = await subjectOf(this.assessment, call);
    const standing = taints ? this.adviceOnTaint(ticket, subject) : prior && stands && this.adviceOnRequest(subject);
    const ending = explainEnding({ error, ticket, standing: standing || undefined }, subject);
    if (prior || taints) throw ending;
    call.diagnostics.warn(ending.summary, ending.detail);
    return {};
  }

  private adviceOnTaint({ stage }: Ticket, { kind, commands }: Subject): string | undefined {
    const firesAgain = !kind.destructive || (this.call.config.guard_key === null && stage === "unsent");
    const advice = `It is tainted, so the next deploy asks for a ${kind.noun} again. To call that off, run:`;
    return firesAgain ? `${advice}\n\n${commands.untaint}\n` : undefined;
  }

  private adviceOnRequest({ kind, commands }: Subject): string | undefined {
    const { fire } = this.assessment.decision;
    if (fire?.cause === "age") return `A later deploy rotates it, as long as its CA is too old. ${commands.askAnew}`;
    if (fire?.cause !== "trigger") return undefined;
    const advice = `The trigger still differs, so the next deploy sends the ${kind.noun} unless it has happened by then.`;
    return `${advice} ${howToCallOff(fire, commands)}`;
  }

  private async stateAfter(result: Outcome["result"], settlesTriggers: boolean): Promise<Partial<ResetState>> {
    const { prior, call, resetId } = this;
    const { stored } = this.assessment.facts;
    const triggers = prior && !settlesTriggers ? prior.triggers : call.config.triggers;
    const records = await this.policy.records(
      { stored, triggers, result },
      call.session.cluster(call.config),
      call.notes,
    );
    return { ...records, triggers, reset_id: resetId, fired: resetId !== null, pending: null };
  }
}
