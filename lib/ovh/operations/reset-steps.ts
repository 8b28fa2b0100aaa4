// What a rotation and a wipe do alike: record the call in a ticket, wait for its effect, and restore access.
import { OutcomeUnknownError } from "../errors";
import { describeCluster, LiveCluster } from "../live-cluster";
import { Cluster, isFailedStatus } from "../model";
import { Deadline } from "../wait";
import { restoreAccess } from "./access";
import { BeforeReset, NO_CALL, Ticket } from "./reset-ticket";

export interface ResetKind {
  readonly noun: "rotation" | "wipe";
  /** Asked of a READY cluster whose kubeconfig has just been fetched. Undefined when there is no way to tell. */
  hasHappened(cluster: LiveCluster, ticket: Ticket): Promise<boolean | undefined>;
}

export interface ResetListener {
  /** Called whenever the ticket changes, so that an interrupted run can be resumed. */
  record?(ticket: Ticket): void;
  /** Called once the tickets that follow are for this run's request, and not only for an earlier one. */
  callServesRequest?(): void;
  /** Gets the ticket that a later run needs if this one is killed during the call. It throws to stop the call. */
  beforeCall?(ticket: Ticket): void;
  /** The call that `beforeCall` announced certainly had no effect. */
  callRefused?(): void;
  report?(progress: string): void;
}

export interface ResetContext {
  readonly cluster: LiveCluster;
  readonly deadline: Deadline;
  readonly listener: ResetListener;
}

interface Inspection {
  readonly ticket: Ticket;
  /** Absent when the cluster cannot be judged just now. */
  readonly current?: Cluster;
  readonly happened?: boolean;
}

/** Looks once at how far a reset has come. Only a wait can find that it has failed or never arrived. */
export async function inspectReset(kind: ResetKind, cluster: LiveCluster, ticket: Ticket): Promise<Inspection> {
  const current = await cluster.current();
  if (!current || isFailedStatus(current.status)) return { ticket, current };
  if (current.status !== "READY") {
    // After a failed reset, a busy cluster is being repaired. That is not the reset running again.
    return { ticket: ticket.stage === "failed" ? ticket : { ...ticket, stage: "running", seen_busy: true }, current };
  }

  // OVH may refuse the kubeconfig in mid-reset, even as the status still reads READY.
  if (!(await cluster.freshKubeconfig().catch(() => undefined))) return { ticket };
  const happened = await kind.hasHappened(cluster, ticket);
  return { ticket: happened ? { ...ticket, stage: "finished" } : ticket, current, happened };
}

export class ResetSteps {
  private lostReply = "An earlier run got no reply.";
  /** An earlier reset that failed. The next call takes over the access settings that it could not put back. */
  private failed?: Ticket;

  constructor(
    private readonly kind: ResetKind,
    private readonly context: ResetContext,
  ) {}

  /** Finishes the reset that an earlier run sent, if any, and gives how it ended. */
  public async resume(earlier: Ticket | undefined, { isNewOneWanted = false }): Promise<Ticket | undefined> {
    this.context.cluster.memory.restarted = true;
    if (earlier?.stage === "running") {
      const ended = await this.wait(earlier);
      if (ended.stage === "finished") await this.restoreAccess(ended);
      return ended;
    }
    // A broken cluster may refuse its access settings, and a new reset may be the only way to repair it.
    if (earlier?.stage === "failed" && isNewOneWanted) this.failed = earlier;
    else if (earlier && earlier.stage !== "unsent") await this.restoreAccess(earlier);
    return earlier;
  }

  /** Makes the call once. A lost reply is no error: the ticket then says that OVH has not `accepted` it. */
  public async send(
    call: () => Promise<unknown>,
    current: Cluster,
    before: BeforeReset,
    owed = false,
  ): Promise<Ticket> {
    const { cluster, listener } = this.context;
    const { failed = NO_CALL } = this;
    const unanswered: Ticket = {
      ...NO_CALL,
      ...before,
      stage: "running",
      owed,
      status: current.status,
      updated_at: current.updatedAt,
      ip_restrictions: before.ip_restrictions.length > 0 ? before.ip_restrictions : failed.ip_restrictions,
      oidc: before.oidc ?? failed.oidc,
    };
    listener.beforeCall?.(unanswered);
    listener.report?.(`Sending the ${this.kind.noun}.`);
    const sent = { ...unanswered, accepted: true };
    try {
      await call();
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) {
        listener.callRefused?.();
        throw error;
      }
      sent.accepted = false;
      this.lostReply = error.message;
    }
    cluster.forgetCredentials();
    listener.callServesRequest?.();
    listener.record?.(sent);
    return sent;
  }

  /** Waits until a running reset is `finished`, or is found to be `unsent`. It throws if the reset fails. */
  public async wait(sent: Ticket): Promise<Ticket> {
    const { cluster, deadline } = this.context;
    const ticket = await this.pollUntilEnded(sent);
    if (ticket.stage !== "failed") return ticket;
    // The reset's failure is the error to report. Its message lists the restrictions that may be missing.
    await restoreAccess(cluster, ticket, deadline.within(cluster.settleMs)).catch(() => undefined);
    throw new Error(`OVH's work on it has ended, and ${describeCluster(await cluster.current())}.`);
  }

  /** With no ticket, as when another reset made a call needless, it restores what an earlier failure took away. */
  public async restoreAccess(ticket = this.failed): Promise<void> {
    if (ticket) await restoreAccess(this.context.cluster, ticket, this.context.deadline);
  }

  /** Ends a run whose last call never arrived. An earlier failure stays on record, with its access settings. */
  public giveUp(): never {
    if (this.failed) this.context.listener.record?.(this.failed);
    throw new Error(`Nothing shows that the call took effect. ${this.lostReply}`);
  }

  private pollUntilEnded(sent: Ticket): Promise<Ticket> {
    const { kind } = this;
    const { cluster, deadline, listener } = this.context;
    let ticket = sent;
    let lastStatus = sent.status;
    let lastChange = deadline.now();

    return deadline.poll(`the ${kind.noun} of cluster ${cluster.api.kubeId} to finish`, async (saw) => {
      const lookedAt = deadline.now();
      const { current, happened, ticket: inspected } = await inspectReset(kind, cluster, ticket);
      ticket = inspected;
      listener.record?.(ticket);
      if (happened) return ticket;
      if (!current) return void saw("the cluster or its kubeconfig cannot be read");
      saw(describeCluster(current) + (happened === false ? `, with no sign of the ${kind.noun}` : ""));

      if (current.status !== lastStatus) {
        [lastStatus, lastChange] = [current.status, lookedAt];
        listener.report?.(`The cluster is ${current.status}.`);
      }
      const ended = finalTicket(ticket, current, happened, lookedAt - lastChange > cluster.settleMs);
      if (ended) listener.record?.(ended);
      return ended;
    });
  }
}

/** How a reset has ended whose effect does not show. Undefined while it may still be under way. */
function finalTicket(
  ticket: Ticket,
  current: Cluster,
  happened: false | undefined,
  hasSettled: boolean,
): Ticket | undefined {
  if (isFailedStatus(current.status)) {
    const seen_busy = ticket.seen_busy || current.status !== ticket.status;
    // The cluster may have been in this error before the call, and OVH may not have begun yet.
    return seen_busy || hasSettled ? { ...ticket, stage: "failed", seen_busy } : undefined;
  }
  if (current.status !== "READY" || !hasSettled) return undefined;

  const hasArrived = ticket.accepted || current.updatedAt !== ticket.updated_at;
  if (happened === undefined && hasArrived) return { ...ticket, stage: "finished" };
  if (!ticket.accepted) return { ...ticket, stage: "unsent" };
  // OVH may start an accepted call at any time, unless it has already worked on it and stopped.
  return ticket.seen_busy ? { ...ticket, stage: "failed" } : undefined;
}
