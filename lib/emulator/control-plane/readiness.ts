import { setTimeout as sleep } from "node:timers/promises";
import { kubernetesRequest } from "../kubernetes-request";

const pollIntervalMs = 100;
const startLimitMs = 240_000;

/** Polls until `isReady` holds. `assertViable` ends the wait early by throwing. */
export async function waitUntil(
  what: string,
  isReady: () => Promise<boolean>,
  assertViable: () => void,
): Promise<void> {
  const start = Date.now();
  while (!(await isReady().catch(() => false))) {
    assertViable();
    const waitedMs = Date.now() - start;
    if (waitedMs > startLimitMs) throw new Error(`${what} was not ready after ${startLimitMs / 1000} s.`);
    // On a busy machine, frequent polls would take the CPU from the program that they wait for.
    await sleep(Math.max(pollIntervalMs, waitedMs / 25));
  }
}

export async function apiServerIsReady(kubeconfig: string): Promise<boolean> {
  return (await kubernetesRequest(kubeconfig, "GET", "/readyz")).status === 200;
}

/** Whether the controllers have published this CA, made the default account and filled the built-in roles. */
export async function controllersAreReady(kubeconfig: string, caCertificate: string): Promise<boolean> {
  const read = async <T>(path: string): Promise<T> => (await kubernetesRequest<T>(kubeconfig, "GET", path)).body;
  const published = await read<{ data?: Record<string, string> }>(
    "/api/v1/namespaces/default/configmaps/kube-root-ca.crt",
  );
  if (published.data?.["ca.crt"] !== caCertificate) return false;
  const account = await read<{ kind: string }>("/api/v1/namespaces/default/serviceaccounts/default");
  // `view` flows into `edit` and that into `admin`, so the last shows all three: each of these comes from one.
  const admin = await read<{ rules?: { resources?: string[] }[] }>(
    "/apis/rbac.authorization.k8s.io/v1/clusterroles/admin",
  );
  const granted = admin.rules?.flatMap((rule) => rule.resources) ?? [];
  return (
    account.kind === "ServiceAccount" &&
    ["namespaces", "secrets", "rolebindings"].every((resource) => granted.includes(resource))
  );
}
