// Sends a wipe and waits for it. A call whose reply was lost is not sent again, since a second wipe would delete new data.
import { LiveCluster } from "../live-cluster";
import { Cluster, ClusterReset } from "../model";
import { ResetContext, ResetKind, ResetSteps } from "./reset-steps";
import { BeforeReset, Ticket } from "./reset-ticket";
import { whenFree } from "./sending";
import { leaveWipeNote, removeWipeNote } from "./wipe-note";

export const WIPE: ResetKind = {
  noun: "wipe",
  async hasHappened(cluster, ticket) {
    const contentsNow = ticket.contents_id ? await cluster.contents.get() : undefined;
    if (contentsNow) return contentsNow !== ticket.contents_id;
    const { caFingerprint } = await cluster.kubeconfig.get();
    const hasNewCa = ticket.ca_fingerprint !== null && caFingerprint !== ticket.ca_fingerprint;
    return hasNewCa || ticket.seen_busy || undefined;
  },
};

/** The cluster no longer holds the contents that a wipe was meant for. Nothing was sent. */
export class OvertakenError extends Error {}

export interface WipeRequest {
  readonly workerNodesPolicy: string;
  /** The UID of `kube-system` in the contents that it is meant for, if that is known. */
  readonly contentsId?: string | null;
}

/** Finishes the `earlier` wipe, if any, and gives how the last call ended. With a request, it throws unless that is done. */
export function wipeCluster(
  context: ResetContext,
  earlier?: Ticket,
  request?: WipeRequest,
): Promise<Ticket | undefined> {
  const steps = new ResetSteps(WIPE, context);
  return context.cluster.lock.runExclusive(async () => {
    const joinsEarlier = request !== undefined && earlier?.stage === "running" && mayBeSameContents(request, earlier);
    if (joinsEarlier) context.listener.callServesRequest?.();

    const ended = await steps.resume(earlier, { isNewOneWanted: request !== undefined });
    if (!request || (joinsEarlier && ended?.stage === "finished")) return ended;
    return sendAndWait(steps, context, request);
  });
}

function mayBeSameContents({ contentsId }: WipeRequest, { contents_id }: BeforeReset): boolean {
  return !contentsId || !contents_id || contentsId === contents_id;
}

async function sendAndWait(
  steps: ResetSteps,
  context: ResetContext,
  request: WipeRequest,
): Promise<Ticket | undefined> {
  const { cluster, deadline } = context;
  // One wipe serves every request of a run.
  if (cluster.memory.wipe === "done") return void (await steps.restoreAccess());
  if (cluster.memory.wipe === "sent") throw new Error("Another wipe of this run has not finished.");

  let hasLeftNote = false;
  try {
    const sent = await whenFree(deadline, cluster, async () => {
      const current = await cluster.idle(deadline);
      const before = await readBeforeReset(cluster);
      if (request.contentsId && current.status === "READY") before.contents_id ??= await contentsAfterRestart(context);
      if (!mayBeSameContents(request, before)) {
        throw new OvertakenError("It has been wiped since this state was last applied.");
      }
      if (before.ip_restrictions.length > 0) {
        hasLeftNote = true;
        await leaveWipeNote(cluster.api.kubeId, before);
      }
      const body = { ...settingsToKeep(current), workerNodesPolicy: request.workerNodesPolicy };
      return steps.send(() => cluster.api.reset(body), current, before);
    });
    cluster.memory.wipe = "sent";
    const ended = await steps.wait(sent);
    if (ended.stage !== "finished") return steps.giveUp();
    cluster.memory.wipe = "done";
    await steps.restoreAccess(ended);
    return ended;
  } finally {
    // The run was not killed, so the ticket in state holds what the note does.
    if (hasLeftNote) await removeWipeNote(cluster.api.kubeId);
  }
}

async function readBeforeReset(cluster: LiveCluster): Promise<BeforeReset> {
  // A broken cluster is a reason to wipe, so it may have no kubeconfig to give.
  const kubeconfig = await cluster.freshKubeconfig().catch(() => undefined);
  return {
    ca_fingerprint: kubeconfig?.caFingerprint ?? null,
    contents_id: (kubeconfig && (await cluster.contents.get())) ?? null,
    ip_restrictions: await cluster.api.getIpRestrictions(),
    oidc: null,
  };
}

/** An API server that is only slow to come back from someone's wipe must not be taken for a broken one. */
function contentsAfterRestart({ cluster, deadline }: ResetContext): Promise<string | null> {
  const givesUpAt = deadline.now() + cluster.settleMs / 2;
  return deadline.poll(`the API server of cluster ${cluster.api.kubeId}`, async (saw) => {
    saw("it does not answer");
    cluster.forgetCredentials();
    return (await cluster.contents.get()) ?? (deadline.now() > givesUpAt ? null : undefined);
  });
}

/**
 * Whatever a reset omits goes back to OVH's default, which for the network means public. The version is the exception:
 * OVH keeps it, and would refuse one that is past its support. `disablePublicNetworking` has no field in a reset,
 * and OVH says that it cannot change. `useUserGateway` is part of the routing.
 */
function settingsToKeep(cluster: Cluster): ClusterReset {
  const { name, updatePolicy, kubeProxyMode, customization, privateNetworkId, ipAllocationPolicy } = cluster;
  const { nodesSubnetId, loadBalancersSubnetId, privateNetworkConfiguration } = cluster;
  const settings = {
    ...{ name, updatePolicy, kubeProxyMode, customization },
    ...(privateNetworkId && { privateNetworkId, nodesSubnetId, loadBalancersSubnetId, privateNetworkConfiguration }),
    ...((ipAllocationPolicy?.podsIpv4Cidr || ipAllocationPolicy?.servicesIpv4Cidr) && { ipAllocationPolicy }),
  };
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value));
}
