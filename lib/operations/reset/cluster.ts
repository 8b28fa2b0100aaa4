import { KubeClient } from "../../kube/client";
import type { ClusterApi } from "../../ovh/cluster";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../../ovh/kubeconfig";
import type { Cluster } from "../../ovh/model";
import type { ClusterIdentity } from "../pipeline/result";

const CALL_TIMEOUT_MS = 10_000;

/** A cluster at OVH. */
export interface OvhCluster extends ClusterIdentity {
  /** Absent if the command cannot call OVH by itself, which does not keep the provider from doing so. */
  readonly api?: ClusterApi;
  /** Why there is no `api`. */
  readonly apiError?: Error;
}

/** What a cluster shows at one moment. `error` says why something is missing. */
export interface ClusterSnapshot {
  readonly cluster?: Cluster;
  readonly admin?: AdminKubeconfig;
  /** The UID of `kube-system`, which only a wipe changes. */
  readonly contentsId?: string;
  readonly error?: Error;
}

/** It never throws, since a broken cluster may still be reset. */
export async function takeSnapshot({ api, apiError }: OvhCluster): Promise<ClusterSnapshot> {
  if (!api) return { error: apiError };
  let seen: ClusterSnapshot = {};
  try {
    seen = { cluster: await api.get() };
    const admin = parseAdminKubeconfig(await api.fetchKubeconfig());
    seen = { ...seen, admin };
    return { ...seen, contentsId: await adminClient(admin).contentsId() };
  } catch (error) {
    return { ...seen, error: error as Error };
  }
}

export function adminClient(admin: AdminKubeconfig, signal?: AbortSignal): KubeClient {
  return new KubeClient(admin, admin, { timeoutMs: CALL_TIMEOUT_MS, signal });
}
