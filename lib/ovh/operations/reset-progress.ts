import { Cluster } from "../model";
import { isFailedStatus } from "../status";
import { Deadline } from "../wait";
import { describeCluster, LiveCluster } from "../live-cluster";
import { ResetKind } from "./reset-kinds";
import { Ticket } from "./reset-ticket";

export interface ResetListener {
  /** Called whenever the ticket changes, so that an interrupted run can be resumed. */
  record?(ticket: Ticket): void;
  report?(progress: string): void;
}

interface Inspection {
  readonly ticket: Ticket;
  /** Absent when the cluster cannot be judged just now. */
  readonly current?: Cluster;
  readonly happened?: boolean;
}

/** Looks once at how far a reset has come. It never gives up on one: that takes a wait. */
export async function inspectReset(kind: ResetKind, cluster: LiveCluster, ticket: Ticket): Promise<Inspection> {
  const current = await cluster.current();
  if (!current || isFailedStatus(current.status)) return { ticket, current };
  if (current.status !== "READY") {
    // Work on a cluster whose reset has failed is someone's repair.
    return { ticket: ticket.stage === "failed" ? ticket : { ...ticket, stage: "running", seen_busy: true }, current };
  }

  // OVH may refuse the kubeconfig in mid-reset, even as the status still reads READY.
  if (!(await cluster.freshKubeconfig().catch(() => undefined))) return { ticket };
  const happened = await kind.hasHappened(cluster, ticket);
  return { ticket: happened ? { ...ticket, stage: "finished" } : ticket, current, happened };
}

/** Waits until a running reset is `finished` or `failed`, or is found to be `unsent`. */
export function awaitOutcome(
  kind: ResetKind,
  cluster: LiveCluster,
  sent: Ticket,
  deadline: Deadline,
  listener: ResetListener,
): Promise<Ticket> {
  let ticket = sent;
  let lastStatus = sent.status;
  let lastChange = deadline.now();
  const record = (changed: Ticket): Ticket => (listener.record?.(changed), (ticket = changed));

  return deadline.poll(`the ${kind.noun} of cluster ${cluster.api.kubeId} to finish`, async (saw) => {
    const lookedAt = deadline.now();
    const { current, happened, ticket: inspected } = await inspectReset(kind, cluster, ticket);
    record(inspected);
    if (happened) return ticket;
    if (!current) return void saw("the cluster or its kubeconfig cannot be read");
    saw(describeCluster(current) + (happened === false ? `, with no sign of the ${kind.noun}` : ""));

    if (current.status !== lastStatus) {
      [lastStatus, lastChange] = [current.status, lookedAt];
      listener.report?.(`The cluster is ${current.status}.`);
    }
    const hasSettled = lookedAt - lastChange > cluster.settleMs;
    if (isFailedStatus(current.status)) {
      const isOldError = current.status === ticket.status && !ticket.seen_busy && !hasSettled;
      const seen_busy = ticket.seen_busy || current.status !== ticket.status;
      return isOldError ? undefined : record({ ...ticket, stage: "failed", seen_busy });
    }
    if (current.status !== "READY" || !hasSettled) return undefined;

    const leftNoTrace = happened === undefined && (ticket.accepted || current.updatedAt !== ticket.updated_at);
    if (leftNoTrace) return record({ ...ticket, stage: "finished" });
    if (!ticket.accepted) return record({ ...ticket, stage: "unsent" });
    // OVH may start an accepted call at any time. Once it has worked and stopped, it will not.
    return ticket.seen_busy ? record({ ...ticket, stage: "failed" }) : undefined;
  });
}
