import { OutcomeUnknownError } from "../errors";
import { OpenIdConnect } from "../model";
import { Deadline } from "../wait";
import { describeCluster, isIdle, LiveCluster } from "../live-cluster";
import { createOidc } from "./oidc";
import { ResetKind } from "./reset-kinds";
import { awaitOutcome, ResetListener } from "./reset-progress";
import { Ticket } from "./reset-ticket";
import { MAX_SENDS, whenFree } from "./sending";
import { leaveWipeNote, removeWipeNote } from "./wipe-note";

/** An older refresh may be that of an earlier run, which a plan with -refresh=false has kept. */
const RECENT_REFRESH_MS = 15 * 60_000;

/** The cluster no longer holds the contents that a wipe was meant for. Nothing was sent. */
export class OvertakenError extends Error {}

export interface ResetOrder {
  /** For a wipe, the contents that it is meant for, if they are known. */
  readonly contentsId?: string | null;
  /** Whether a later run sends it again, should it prove never to have arrived. */
  readonly isOwed?: boolean;
  /** The command's plan may have waited for approval, and a kubeconfig that was fetched meanwhile must die too. */
  readonly needsCaChangeAfterApplyBegan?: boolean;
  /** Runs just before each call, and throws to stop it. */
  check?(): Promise<void>;
}

export interface RunListener extends ResetListener {
  /** Called once the tickets that follow stand for the order, and not only for an earlier reset. */
  adopt?(): void;
  /** Gets the ticket that a later run needs if this one is killed during the call. It throws to stop the call. */
  beforeCall?(ticket: Ticket): void;
  /** The call that `beforeCall` announced certainly had no effect. */
  callRefused?(): void;
}

/** Sees through the reset that an earlier run sent, if any, and then sends one if it is still needed. */
export class ResetRun {
  private lostReply = "An earlier run got no reply.";
  private hasLeftNote = false;

  constructor(
    private readonly kind: ResetKind,
    private readonly cluster: LiveCluster,
    private readonly deadline: Deadline,
    private readonly listener: RunListener,
  ) {}

  /** Gives how the last call ended. With an order, it throws unless the order has been served. */
  public run(earlier: Ticket | undefined, order: ResetOrder | undefined): Promise<Ticket | undefined> {
    return this.cluster.lock.runExclusive(async () => {
      try {
        return await this.work(earlier, order);
      } finally {
        // From here on, the ticket in state says as much.
        if (this.hasLeftNote) await removeWipeNote(this.cluster.api.kubeId);
      }
    });
  }

  private async work(earlier: Ticket | undefined, order: ResetOrder | undefined): Promise<Ticket | undefined> {
    this.cluster.memory.restarted = true;
    if (order) await this.noteArrival(earlier, order);
    const joins = order && earlier?.stage === "running" && this.wouldServe(earlier, order);
    if (joins) this.listener.adopt?.();

    let ticket = earlier;
    if (ticket?.stage === "running") ticket = await this.outcome(ticket);
    // A new reset may be the only way to repair the cluster, so it takes over what cannot be put back yet.
    if (ticket?.stage === "finished" || (ticket?.stage === "failed" && !order)) await this.restoreAccess(ticket);
    const isServed = joins && ticket?.stage === "finished";
    // Release 0.1.0 wrote no `owed`, and owed every rotation that it had begun.
    const isOwed = !this.kind.destructive && ticket?.stage === "unsent" && ticket.owed !== false;
    const due = order ?? (isOwed ? { isOwed } : undefined);
    if (due && !isServed) ticket = await this.serve(due, ticket?.stage === "failed" ? ticket : undefined);
    if (order) this.listener.report?.(`The ${this.kind.noun} is done.`);
    return ticket;
  }

  /** On a cluster that is at rest, the baseline of the call notes it, which saves a fetch. */
  private async noteArrival(earlier: Ticket | undefined, order: ResetOrder): Promise<void> {
    const { kind, cluster } = this;
    if (kind.destructive || cluster.memory.caOnArrival) return;
    // A plan with a connection waits for a running rotation to end, so only its refresh saw that the CA was yet to change.
    const seenAt = earlier?.stage === "running" && !order.needsCaChangeAfterApplyBegan && earlier.old_ca_seen_at;
    if (seenAt && (await cluster.api.now()) - seenAt < RECENT_REFRESH_MS) {
      cluster.memory.caOnArrival = earlier.ca_fingerprint ?? undefined;
      return;
    }
    if (earlier?.stage !== "running" && isIdle((await cluster.current())?.status ?? "READY")) return;
    cluster.memory.caOnArrival = (await cluster.freshKubeconfig().catch(() => undefined))?.caFingerprint;
  }

  private wouldServe(running: Ticket, { contentsId }: ResetOrder): boolean {
    // Once its new CA is served, a rotation may have been followed by the very leak that the order is about.
    if (!this.kind.destructive) return running.ca_fingerprint === this.cluster.memory.caOnArrival;
    return !contentsId || !running.contents_id || contentsId === running.contents_id;
  }

  private async serve(order: ResetOrder, failed: Ticket | undefined): Promise<Ticket | undefined> {
    const { kind, cluster } = this;
    for (let sends = 1; ; sends++) {
      const { sent } = await whenFree(this.deadline, cluster, () => this.send(order, failed));
      if (!sent) return void (failed && (await this.restoreAccess(failed)));
      const ticket = await this.outcome(sent);
      if (ticket.stage === "finished") {
        if (kind.destructive) cluster.memory.wipe = "done";
        await this.restoreAccess(ticket);
        return ticket;
      }
      if (kind.destructive || sends === MAX_SENDS) {
        if (failed) this.listener.record?.(failed);
        throw new Error(`Nothing shows that the call took effect. ${this.lostReply}`);
      }
    }
  }

  /** Sends nothing if another reset has served the order. Whatever kept the cluster busy may have been one. */
  private async send(order: ResetOrder, failed: Ticket | undefined): Promise<{ sent?: Ticket }> {
    const { kind, cluster, deadline } = this;
    const { memory } = cluster;
    if (kind.destructive && memory.wipe === "done") return {};
    if (kind.destructive && memory.wipe) throw new Error("Another wipe of this run has not finished.");
    const current = await (kind.destructive ? cluster.idle(deadline) : cluster.ready(deadline));
    const baseline = await kind.baseline(cluster);

    if (!kind.destructive) {
      memory.caOnArrival ??= baseline.ca_fingerprint ?? undefined;
      if (baseline.ca_fingerprint !== memory.caOnArrival) return {};
    } else if (order.contentsId) {
      baseline.contents_id ??= current.status === "READY" ? await this.contentsAfterRestart() : null;
      if (baseline.contents_id && baseline.contents_id !== order.contentsId) {
        throw new OvertakenError("It has been wiped since this state was last applied.");
      }
    }
    await order.check?.();
    if (kind.destructive && baseline.ip_restrictions.length > 0) {
      this.hasLeftNote = true;
      await leaveWipeNote(cluster.api.kubeId, baseline);
    }

    const unanswered: Ticket = {
      ...baseline,
      ...{ stage: "running", accepted: false, seen_busy: false, old_ca_seen_at: null, owed: order.isOwed ?? false },
      ...{ status: current.status, updated_at: current.updatedAt },
      ip_restrictions: baseline.ip_restrictions.length > 0 ? baseline.ip_restrictions : (failed?.ip_restrictions ?? []),
      oidc: baseline.oidc ?? failed?.oidc ?? null,
    };
    this.listener.beforeCall?.(unanswered);
    this.listener.report?.(`Sending the ${kind.noun}.`);
    let accepted = true;
    try {
      await kind.send(cluster, current);
    } catch (error) {
      if (!(error instanceof OutcomeUnknownError)) {
        this.listener.callRefused?.();
        throw error;
      }
      accepted = false;
      this.lostReply = error.message;
    }
    if (kind.destructive) memory.wipe = "sent";
    cluster.forgetCredentials();
    const sent: Ticket = { ...unanswered, accepted };
    this.listener.adopt?.();
    this.listener.record?.(sent);
    return { sent };
  }

  /** An API server that is only slow to come back from someone's wipe must not pass for a broken one. */
  private async contentsAfterRestart(): Promise<string | null> {
    const { cluster, deadline } = this;
    const givesUpAt = deadline.now() + cluster.settleMs / 2;
    return deadline.poll(`the API server of cluster ${cluster.api.kubeId}`, async (saw) => {
      saw("it does not answer");
      cluster.forgetCredentials();
      return (await cluster.contents.get()) ?? (deadline.now() > givesUpAt ? null : undefined);
    });
  }

  private async outcome(sent: Ticket): Promise<Ticket> {
    const { kind, cluster, deadline } = this;
    const ticket = await awaitOutcome(kind, cluster, sent, deadline, this.listener);
    if (ticket.stage !== "failed") return ticket;
    // The failure matters more, and its message lists what may be missing.
    await this.restoreAccess(ticket, deadline.within(cluster.settleMs)).catch(() => undefined);
    throw new Error(`OVH's work on it has ended, and ${describeCluster(await cluster.current())}.`);
  }

  /** Without its restrictions, the API server is open to all. */
  private async restoreAccess({ ip_restrictions, oidc }: Ticket, deadline = this.deadline): Promise<void> {
    const { cluster } = this;
    await restoreRestrictions(cluster, ip_restrictions, deadline);
    if (oidc && !(await cluster.api.getOidc())) {
      await createOidc(cluster, JSON.parse(oidc) as OpenIdConnect, deadline);
      await cluster.settle(deadline);
    }
  }
}

/** Leaves alone a cluster that has restrictions, or that this run has opened on purpose. */
export async function restoreRestrictions(cluster: LiveCluster, ips: string[], deadline: Deadline): Promise<void> {
  if (ips.length === 0 || cluster.memory.opened || (await cluster.api.getIpRestrictions()).length > 0) return;
  await whenFree(deadline, cluster, () => cluster.api.setIpRestrictions(ips));
  cluster.memory.restarted = true;
}
