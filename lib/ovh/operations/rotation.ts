// Sends a rotation and waits for the new CA. A call that shows no effect is sent again, since a second rotation loses no data.
import { isIdle, LiveCluster } from "../live-cluster";
import { unlessForbidden } from "./access";
import { ResetContext, ResetKind, ResetSteps } from "./reset-steps";
import { BeforeReset, Ticket } from "./reset-ticket";
import { MAX_SENDS, whenFree } from "./sending";

/** An older refresh may be that of an earlier run, which a plan with -refresh=false has kept. */
const RECENT_REFRESH_MS = 15 * 60_000;

export const ROTATION: ResetKind = {
  noun: "rotation",
  hasHappened: async (cluster, ticket) => (await cluster.kubeconfig.get()).caFingerprint !== ticket.ca_fingerprint,
};

export interface RotationRequest {
  /** Whether a later run sends it again, should it prove never to have arrived. */
  readonly isOwed?: boolean;
  /** The command's plan may have waited for approval, and a kubeconfig that was fetched meanwhile must stop working too. */
  readonly needsCaChangeAfterApplyBegan?: boolean;
  /** Runs just before each call, and throws to stop it. */
  check?(): Promise<void>;
}

/**
 * Finishes the `earlier` rotation, if any, and gives how the last call ended. With a request, it throws unless the
 * cluster ends up with a newer CA than this run found.
 */
export function rotateCluster(
  context: ResetContext,
  earlier?: Ticket,
  request?: RotationRequest,
): Promise<Ticket | undefined> {
  const { cluster, listener } = context;
  const steps = new ResetSteps(ROTATION, context);
  return cluster.lock.runExclusive(async () => {
    if (request) await noteCaAtStart(cluster, earlier, request);
    // If the earlier rotation's CA is already being served, the request may be about a leak of that very CA.
    const isYetToChangeCa = earlier?.stage === "running" && earlier.ca_fingerprint === cluster.memory.caAtStart;
    const joinsEarlier = request !== undefined && isYetToChangeCa;
    if (joinsEarlier) listener.callServesRequest?.();

    const ended = await steps.resume(earlier, { isNewOneWanted: request !== undefined });
    if (joinsEarlier && ended?.stage === "finished") return ended;
    if (request) return sendUntilDone(steps, context, request);
    const mustSendAgain = ended?.stage === "unsent" && ended.owed;
    return mustSendAgain ? sendUntilDone(steps, context, { isOwed: true }) : ended;
  });
}

async function noteCaAtStart(
  cluster: LiveCluster,
  earlier: Ticket | undefined,
  request: RotationRequest,
): Promise<void> {
  const { memory } = cluster;
  if (memory.caAtStart) return;
  if (earlier?.stage === "running") {
    // A plan with a connection waits for a running rotation to end, so only its refresh saw the old CA.
    const seenAt = request.needsCaChangeAfterApplyBegan ? null : earlier.old_ca_seen_at;
    if (seenAt && (await cluster.api.now()) - seenAt < RECENT_REFRESH_MS) {
      memory.caAtStart = earlier.ca_fingerprint ?? undefined;
      return;
    }
  } else if (isIdle((await cluster.current())?.status ?? "READY")) {
    // `send` reads the CA anyway, so this saves a fetch.
    return;
  }
  memory.caAtStart = (await cluster.freshKubeconfig().catch(() => undefined))?.caFingerprint;
}

async function sendUntilDone(
  steps: ResetSteps,
  context: ResetContext,
  request: RotationRequest,
): Promise<Ticket | undefined> {
  for (let sends = 1; sends <= MAX_SENDS; sends++) {
    const sent = await whenFree(context.deadline, context.cluster, () => send(steps, context, request));
    const ended = sent && (await steps.wait(sent));
    if (ended?.stage === "unsent") continue;
    await steps.restoreAccess(ended);
    return ended;
  }
  return steps.giveUp();
}

/** Sends nothing if the CA has changed since this run first read it, as when it waited for someone else's rotation. */
async function send(steps: ResetSteps, context: ResetContext, request: RotationRequest): Promise<Ticket | undefined> {
  const { cluster, deadline } = context;
  const current = await cluster.ready(deadline);
  const before = await readBeforeReset(cluster);
  cluster.memory.caAtStart ??= before.ca_fingerprint ?? undefined;
  if (before.ca_fingerprint !== cluster.memory.caAtStart) return undefined;
  await request.check?.();
  return steps.send(() => cluster.api.resetKubeconfig(), current, before, request.isOwed);
}

/** OVH only implies that access settings survive, so they are noted too, where the credentials may read them. */
async function readBeforeReset(cluster: LiveCluster): Promise<BeforeReset> {
  const oidc = await unlessForbidden(cluster.api.getOidc());
  return {
    ip_restrictions: (await unlessForbidden(cluster.api.getIpRestrictions())) ?? [],
    oidc: oidc ? JSON.stringify(oidc) : null,
    contents_id: null,
    ca_fingerprint: (await cluster.freshKubeconfig()).caFingerprint,
  };
}
