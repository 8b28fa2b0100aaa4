import type { AdminKubeconfig } from "./kubeconfig";
import { exchange } from "./transport";

const TIMEOUT_MS = 5_000;

/** Rejects, with the reason, unless the cluster's API server answers and accepts the kubeconfig. */
export async function checkApiServer(kubeconfig: AdminKubeconfig, signal?: AbortSignal): Promise<void> {
  await get(kubeconfig, "/version", signal);
}

/** The uid of the kube-system namespace, which changes only when the cluster is wiped. Undefined when unreachable. */
export async function contentsId(kubeconfig: AdminKubeconfig, signal?: AbortSignal): Promise<string | undefined> {
  try {
    const namespace = JSON.parse(await get(kubeconfig, "/api/v1/namespaces/kube-system", signal));
    return (namespace as { metadata: { uid?: string } }).metadata.uid;
  } catch {
    return undefined;
  }
}

async function get(kubeconfig: AdminKubeconfig, path: string, signal?: AbortSignal): Promise<string> {
  const { status, text } = await exchange({
    method: "GET",
    url: new URL(kubeconfig.host.replace(/\/$/, "") + path),
    headers: { accept: "application/json" },
    tls: { ca: kubeconfig.clusterCaCertificate, cert: kubeconfig.clientCertificate, key: kubeconfig.clientKey },
    timeoutMs: TIMEOUT_MS,
    keepAlive: false,
    signal,
  });
  if (status === 200) return text;
  const meaning = status === 401 ? ": it refuses the client certificate" : "";
  throw new Error(`${kubeconfig.host} answered GET ${path} with HTTP ${status}${meaning}`);
}
