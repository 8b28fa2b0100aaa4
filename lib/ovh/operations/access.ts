// The settings that say who can reach a cluster's API server: its IP restrictions and OIDC.
import { OvhApiError } from "../errors";
import { LiveCluster } from "../live-cluster";
import { OpenIdConnect } from "../model";
import { Deadline } from "../wait";
import { BeforeReset } from "./reset-ticket";
import { sendOnce, whenFree } from "./sending";

/** Puts back the settings that a reset has removed. */
export async function restoreAccess(cluster: LiveCluster, before: BeforeReset, deadline: Deadline): Promise<void> {
  await restoreRestrictions(cluster, before.ip_restrictions, deadline);
  if (!before.oidc || (await cluster.api.getOidc())) return;
  await createOidc(cluster, JSON.parse(before.oidc) as OpenIdConnect, deadline);
  await cluster.settle(deadline);
}

/** Leaves alone a cluster that has restrictions, or that this run has opened on purpose. */
export async function restoreRestrictions(cluster: LiveCluster, ips: string[], deadline: Deadline): Promise<void> {
  if (ips.length === 0 || cluster.memory.restrictionsRemoved) return;
  if ((await cluster.api.getIpRestrictions()).length > 0) return;
  await whenFree(deadline, cluster, () => cluster.api.setIpRestrictions(ips));
  cluster.memory.restarted = true;
}

export function createOidc(cluster: LiveCluster, oidc: OpenIdConnect, deadline: Deadline): Promise<unknown> {
  return sendOnce<unknown>(deadline, cluster, {
    description: "the OIDC settings",
    send: () => cluster.api.createOidc(oidc),
    findEffect: () => cluster.api.getOidc(),
  });
}

export async function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof OvhApiError && error.status === 403) return undefined;
    throw error;
  }
}
