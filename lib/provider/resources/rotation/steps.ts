// How a rotation is followed and carried out, by its resource or by its witness.
import { LiveCluster } from "../../../ovh/live-cluster";
import { Ticket } from "../../../ovh/operations/reset-ticket";
import { rotateCluster, ROTATION } from "../../../ovh/operations/rotation";
import { Deadline } from "../../../ovh/wait";
import { nodesInRotation } from "../../../rules/nodes-in-reset";
import { Decision } from "../reset/decision";
import { Attempt, refreshTicket } from "../reset/lifecycle";
import { Wording } from "../reset/messages";

export const ROTATION_WORDING: Wording = {
  noun: "rotation",
  command: "rotate",
  consequence:
    "Every existing kubeconfig stops working, and the API server is away for a few minutes. " +
    `${nodesInRotation()} Kubernetes objects are kept.`,
  whenDeclared: "Declaring it calls nothing.",
  whenNotSent: "keeps its CA, so every old credential still works",
  whenFailed: "may still accept old credentials",
};

/** Also notes whether a running rotation is yet to change the CA. If so, it can serve a new request as well. */
export async function refreshRotationTicket(cluster: LiveCluster, stored: Ticket | null): Promise<Ticket | null> {
  const ticket = await refreshTicket(ROTATION, cluster, stored);
  if (ticket?.stage !== "running") return ticket;
  const served = await cluster.kubeconfig.get().catch(() => undefined);
  const isStillOld = served?.caFingerprint === ticket.ca_fingerprint;
  return { ...ticket, old_ca_seen_at: isStillOld ? await cluster.api.now() : null };
}

/** Does what the decision says, and gives whether that has changed the CA. `check` runs just before each call. */
export async function carryOutRotation(
  { fire, resume }: Decision,
  context: { cluster: LiveCluster; deadline: Deadline; listener: Attempt },
  check?: () => Promise<void>,
): Promise<boolean> {
  if (fire) {
    // The command reports its own failure, and a CA that is too old asks again by itself.
    const isOwed = fire !== "command" && fire !== "age";
    await rotateCluster(context, resume, { isOwed, needsCaChangeAfterApplyBegan: fire === "command", check });
    context.listener.callServesRequest();
    return true;
  }
  const ended = resume && (await rotateCluster(context, resume));
  if (resume?.stage === "running" && ended?.stage === "unsent") {
    throw new Error("Nothing shows that the earlier call took effect.");
  }
  return ended?.stage === "finished";
}

/** After a failure, a request stays open until OVH has it, or until the stored ticket makes sure that it will. */
export function isRequestUsedUp(attempt: Attempt): boolean {
  return attempt.hasArrived || (attempt.mayHaveArrived && attempt.pending.owed === true);
}
