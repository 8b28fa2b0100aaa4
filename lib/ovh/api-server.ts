import { KubeClient } from "../kube/client";
import type { AdminKubeconfig } from "./kubeconfig";

const TIMEOUT_MS = 5_000;

/** Rejects, with the reason, unless the cluster's API server answers and accepts the kubeconfig. */
export async function checkApiServer(kubeconfig: AdminKubeconfig, signal?: AbortSignal): Promise<void> {
  await adminClient(kubeconfig, signal).get("/version");
}

/** The uid of the kube-system namespace, which changes only when the cluster is wiped. Undefined when unreachable. */
export async function contentsId(kubeconfig: AdminKubeconfig, signal?: AbortSignal): Promise<string | undefined> {
  return adminClient(kubeconfig, signal)
    .contentsId()
    .catch(() => undefined);
}

function adminClient(kubeconfig: AdminKubeconfig, signal?: AbortSignal): KubeClient {
  return new KubeClient(kubeconfig, kubeconfig, { timeoutMs: TIMEOUT_MS, signal });
}
