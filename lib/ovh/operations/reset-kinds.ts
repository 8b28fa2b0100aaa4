import { OvhApiError } from "../errors";
import { Cluster, ClusterReset } from "../model";
import { nodesInRotation, nodesInWipe } from "../../rules/nodes-in-reset";
import { LiveCluster } from "../live-cluster";
import { Ticket } from "./reset-ticket";

type Baseline = Pick<Ticket, "ca_fingerprint" | "contents_id" | "ip_restrictions" | "oidc">;

/** What differs between the two resets. */
export interface ResetKind {
  readonly noun: "rotation" | "wipe";
  /** Whether it loses data. When in doubt, a destructive reset is not sent, and the other is. */
  readonly destructive: boolean;
  readonly consequence: string;
  baseline(cluster: LiveCluster): Promise<Baseline>;
  send(cluster: LiveCluster, current: Cluster): Promise<unknown>;
  /** Asked of a READY cluster whose kubeconfig has just been fetched. Undefined when there is no way to tell. */
  hasHappened(cluster: LiveCluster, ticket: Ticket): Promise<boolean | undefined>;
}

export const rotation: ResetKind = {
  noun: "rotation",
  destructive: false,
  consequence:
    "Every existing kubeconfig stops working, and the API server is away for a few minutes. " +
    `${nodesInRotation()} Kubernetes objects are kept.`,
  // OVH only implies that access settings survive, so they are noted too, where the credentials may read them.
  async baseline(cluster) {
    const oidc = await unlessForbidden(cluster.api.getOidc());
    return {
      ip_restrictions: (await unlessForbidden(cluster.api.getIpRestrictions())) ?? [],
      oidc: oidc ? JSON.stringify(oidc) : null,
      contents_id: null,
      ca_fingerprint: (await cluster.freshKubeconfig()).caFingerprint,
    };
  },
  send: (cluster) => cluster.api.resetKubeconfig(),
  hasHappened: async (cluster, ticket) => (await cluster.kubeconfig.get()).caFingerprint !== ticket.ca_fingerprint,
};

export function wipe(workerNodesPolicy: string): ResetKind {
  return {
    noun: "wipe",
    destructive: true,
    consequence:
      "EVERYTHING INSIDE IS LOST: all Kubernetes objects, load balancers, and persistent volumes with their data. " +
      nodesInWipe(undefined, workerNodesPolicy),
    async baseline(cluster) {
      // A broken cluster is a reason to reset, so it may have no kubeconfig to give.
      const kubeconfig = await cluster.freshKubeconfig().catch(() => undefined);
      return {
        ca_fingerprint: kubeconfig?.caFingerprint ?? null,
        contents_id: (kubeconfig && (await cluster.contents.get())) ?? null,
        ip_restrictions: await cluster.api.getIpRestrictions(),
        oidc: null,
      };
    },
    send: (cluster, current) => cluster.api.reset({ ...settingsToKeep(current), workerNodesPolicy }),
    async hasHappened(cluster, ticket) {
      const contentsNow = ticket.contents_id ? await cluster.contents.get() : undefined;
      if (contentsNow) return contentsNow !== ticket.contents_id;
      const { caFingerprint } = await cluster.kubeconfig.get();
      const hasNewCa = ticket.ca_fingerprint !== null && caFingerprint !== ticket.ca_fingerprint;
      return hasNewCa || ticket.seen_busy || undefined;
    },
  };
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

export async function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof OvhApiError && error.status === 403) return undefined;
    throw error;
  }
}
