import { OutcomeUnknownError } from "../../ovh/errors";
import { Cluster, OpenIdConnect } from "../../ovh/model";
import { isFailedStatus } from "../../ovh/status";
import { Deadline } from "../../ovh/wait";
import { failedStatusError, LiveCluster } from "../live-cluster";
import { createOidc } from "./oidc";
import { ResetKind } from "./reset-kinds";
import { Ticket } from "./reset-ticket";
import { MAX_SENDS, whenFree } from "./sending";

export interface ResetListener {
  /** Called whenever the ticket changes, so that an interrupted run can be resumed. */
  record?(ticket: Ticket): void;
  report?(progress: string): void;
}

/** Looks once at how far a reset has come. */
export async function inspectReset(
  kind: ResetKind,
  cluster: LiveCluster,
  ticket: Ticket,
): Promise<{ ticket: Ticket; current?: Cluster; happened?: boolean }> {
  const current = await cluster.current();
  if (!current) return { ticket };
  if (isFailedStatus(current.status)) return { ticket: { ...ticket, stage: "failed" }, current };
  if (current.status !== "READY") return { ticket: { ...ticket, stage: "running", seen_busy: true }, current };

  // OVH may refuse the kubeconfig in mid-reset, even as the status still reads READY.
  const kubeconfig = await cluster.freshKubeconfig().catch(() => undefined);
  const happened = kubeconfig && (await kind.hasHappened(kubeconfig, ticket));
  return {
    ticket: { ...ticket, stage: happened ? "finished" : "running" },
    current: kubeconfig && current,
    happened,
  };
}

/** Sends one reset and sees it through, or takes up one that an earlier run sent. */
export class ResetRun {
  private lostReply = "An earlier run got no reply.";

  constructor(
    private readonly kind: ResetKind,
    private readonly cluster: LiveCluster,
    private readonly deadline: Deadline,
    private readonly listener: ResetListener,
  ) {}

  public run(earlier?: Ticket): Promise<void> {
    const { kind, cluster } = this;
    return cluster.lock.runExclusive(async () => {
      cluster.restartedInThisRun = true;
      let ticket = await this.outcome(earlier ?? (await this.send()));
      for (let sends = 1; ticket.stage === "unsent"; sends++) {
        if (kind.destructive || sends === MAX_SENDS) {
          throw new Error(`Nothing shows that the ${kind.noun} took effect, so it is still to do. ${this.lostReply}`);
        }
        ticket = await this.outcome(await this.send());
      }
      await this.restoreAccess(ticket);
      this.listener.report?.(`The ${kind.noun} is done.`);
    });
  }

  private send(): Promise<Ticket> {
    const { kind, cluster, deadline } = this;
    // The baseline is taken anew for each try: whatever kept the cluster busy may have changed its CA.
    return whenFree(deadline, cluster, async () => {
      const current = await (kind.destructive ? cluster.idle(deadline) : cluster.ready(deadline));
      const baseline = await kind.baseline(cluster);
      this.listener.report?.(`Sending the ${kind.noun}.`);
      let accepted = true;
      try {
        await kind.send(cluster, current);
      } catch (error) {
        if (!(error instanceof OutcomeUnknownError)) throw error;
        accepted = false;
        this.lostReply = error.message;
      }
      cluster.kubeconfig.forget();
      const { status, updatedAt } = current;
      return this.record({ ...baseline, stage: "running", accepted, seen_busy: false, status, updated_at: updatedAt });
    });
  }

  /** Waits until the reset is `finished`, or is found to be `unsent`. */
  private outcome(sent: Ticket): Promise<Ticket> {
    const { kind, cluster } = this;
    let ticket = sent;
    let lastStatus = sent.status;
    let lastChange = Date.now();
    return this.deadline.poll(`the ${kind.noun} of cluster ${cluster.api.kubeId} to finish`, async () => {
      if (ticket.stage === "finished") return ticket;
      const lookedAt = Date.now();
      const { current, happened, ticket: inspected } = await inspectReset(kind, cluster, ticket);
      ticket = this.record(inspected);
      if (happened) return ticket;
      if (!current) return undefined;

      if (current.status !== lastStatus) {
        [lastStatus, lastChange] = [current.status, lookedAt];
        this.listener.report?.(`The cluster is ${current.status}.`);
      }
      const hasSettled = lookedAt - lastChange > cluster.settleMs;
      if (ticket.stage === "failed") {
        const isOldError = current.status === ticket.status && !ticket.seen_busy && !hasSettled;
        if (isOldError) return undefined;
        throw failedStatusError(`After the ${kind.noun}, cluster ${current.id}`, current.status);
      }
      if (current.status !== "READY" || !hasSettled) return undefined;

      const leftNoTrace = happened === undefined && (ticket.accepted || current.updatedAt !== ticket.updated_at);
      if (leftNoTrace) return this.record({ ...ticket, stage: "finished" });
      return ticket.accepted ? undefined : this.record({ ...ticket, stage: "unsent" });
    });
  }

  /** Without its restrictions, the API server is open to all. */
  private async restoreAccess({ ip_restrictions, oidc }: Ticket): Promise<void> {
    const { cluster, deadline } = this;
    if (ip_restrictions.length > 0 && (await cluster.api.getIpRestrictions()).length === 0) {
      await whenFree(deadline, cluster, () => cluster.api.setIpRestrictions(ip_restrictions));
    }
    if (oidc && !(await cluster.api.getOidc())) {
      await createOidc(cluster, JSON.parse(oidc) as OpenIdConnect, deadline);
      await cluster.settle(deadline);
    }
  }

  private record(ticket: Ticket): Ticket {
    this.listener.record?.(ticket);
    return ticket;
  }
}
