import { AdminKubeconfig, parseAdminKubeconfig } from "../../../ovh/kubeconfig";
import { LiveCluster } from "../../../ovh/live-cluster";
import { ClusterState } from "./schema";

type Stored = Pick<ClusterState, "kubeconfig" | "kubeconfig_attributes">;

const RENEWAL_MS = 30 * 86_400_000;

export const noKubeconfig: Stored = { kubeconfig: null, kubeconfig_attributes: null };

/** Each fetch has a new client certificate, so the stored one gives way only when it is dead or nearly so. */
export async function currentKubeconfig(cluster: LiveCluster, stored: string | null): Promise<Stored> {
  const fresh = await cluster.kubeconfig.get();
  const earlier = stored ? parseAdminKubeconfig(stored) : undefined;
  const kubeconfig = earlier && isStillGood(earlier, fresh) ? earlier : fresh;
  const base64 = (pem: string): string => Buffer.from(pem).toString("base64");
  return {
    kubeconfig: kubeconfig.raw,
    kubeconfig_attributes: [
      {
        host: kubeconfig.host,
        cluster_ca_certificate: base64(kubeconfig.clusterCaCertificate),
        client_certificate: base64(kubeconfig.clientCertificate),
        client_key: base64(kubeconfig.clientKey),
      },
    ],
  };
}

function isStillGood(earlier: AdminKubeconfig, fresh: AdminKubeconfig): boolean {
  const lifeLeft = ({ expiresAt }: AdminKubeconfig): number => expiresAt.getTime() - Date.now();
  const nearsExpiry = lifeLeft(earlier) < Math.min(RENEWAL_MS, lifeLeft(fresh) / 2);
  return earlier.caFingerprint === fresh.caFingerprint && earlier.host === fresh.host && !nearsExpiry;
}
