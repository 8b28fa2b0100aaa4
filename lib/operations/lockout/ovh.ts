import { KubeClient } from "../../kube/client";
import { checkApiServer } from "../../ovh/api-server";
import type { ClusterApi } from "../../ovh/cluster";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { isFailedStatus } from "../../ovh/model";
import { Deadline } from "../../ovh/wait";
import type { AdminAccess } from "./source";

const ROTATION_LIMIT_MS = 4 * 3_600_000;
const RESTART_LIMIT_MS = 15 * 60_000;
/** How long a cluster may read READY before work that OVH has accepted begins. */
const SETTLE_MS = 60_000;

export async function connectAsAdmin(api: ClusterApi): Promise<AdminAccess> {
  const admin = await fetchAdmin(api);
  const { caFingerprint, clientCertificate, clientKey } = admin;
  const client = new KubeClient(admin, admin, { keepAlive: true });
  return { client, caFingerprint, certificate: { clientCertificate, clientKey } };
}

async function fetchAdmin(api: ClusterApi): Promise<AdminKubeconfig> {
  return parseAdminKubeconfig(await api.fetchKubeconfig());
}

/** The admin kubeconfig, if the cluster is READY and its API server accepts it. */
async function whenServing(
  api: ClusterApi,
  saw: (sight: string) => void,
  signal: AbortSignal,
): Promise<AdminKubeconfig | undefined> {
  const { status } = await api.get();
  if (isFailedStatus(status)) throw new Error(`Cluster ${api.kubeId} is in status ${status}. Ask OVH's support.`);
  saw(`status ${status}`);
  if (status !== "READY") return undefined;
  const admin = await fetchAdmin(api);
  return checkApiServer(admin, signal).then(
    () => admin,
    (error: Error) => void saw(error.message),
  );
}

/** Waits until a rotation that a killed run may have sent has either ended, or plainly was not sent. */
export async function awaitEarlierRotation(
  api: ClusterApi,
  caBefore: string | undefined,
  signal: AbortSignal,
  settleMs = SETTLE_MS,
): Promise<void> {
  let quietSince = performance.now();
  await new Deadline(ROTATION_LIMIT_MS, signal).poll("the rotation of the earlier run", async (saw) => {
    const admin = await whenServing(api, saw, signal);
    if (!admin) quietSince = performance.now();
    const isSettled = admin && (admin.caFingerprint !== caBefore || performance.now() - quietSince > settleMs);
    return isSettled || undefined;
  });
}

/**
 * A token is checked only when a request begins, so a watch on Secrets outlives it. A restart of the API server ends
 * every watch. It counts as done once a watch of our own has ended.
 */
export async function endOpenConnections(api: ClusterApi, signal: AbortSignal): Promise<void> {
  const admin = await fetchAdmin(api);
  const stop = new AbortController();
  const client = new KubeClient(admin, admin, { timeoutMs: 2 * RESTART_LIMIT_MS, signal: stop.signal });
  // Bookmarks keep a load balancer from closing it as idle.
  const watch = "/api/v1/namespaces?watch=true&allowWatchBookmarks=true&fieldSelector=metadata.name%3Dkube-system";
  let isOpen = true;
  const close = (): void => void (isOpen = false);
  client.get(`${watch}&timeoutSeconds=${(2 * RESTART_LIMIT_MS) / 1_000}`).then(close, close);
  try {
    const deadline = new Deadline(RESTART_LIMIT_MS, signal);
    await deadline.poll("the cluster to be READY", (saw) => whenServing(api, saw, signal));
    if (!isOpen) throw new Error("a watch ended before the restart, so it cannot show the restart's effect");
    await api.restart();
    await deadline.poll("the API server to restart", async (saw) => {
      saw("a watch from before the restart is still open");
      return isOpen ? undefined : whenServing(api, saw, signal);
    });
  } finally {
    stop.abort();
  }
}
