import { AdminKubeconfig } from "../../ovh/kubeconfig";
import { computed, StateOf, string } from "../../plugin/schema";
import { dataSource } from "./target";

export const kubeconfigParts = {
  raw: computed(string, "The whole kubeconfig file.", { sensitive: true }),
  host: computed(string, "The API server's URL."),
  cluster_ca_certificate: computed(string, "The CA certificate, as PEM."),
  client_certificate: computed(string, "The admin certificate, as PEM. It differs on every read."),
  client_key: computed(string, "The admin key, as PEM.", { sensitive: true }),
  ca_fingerprint: computed(string, "The CA's SHA-256, in hex."),
  expires_at: computed(string, "When the admin certificate expires, in RFC 3339."),
};

export function partsOf(kubeconfig: AdminKubeconfig): StateOf<typeof kubeconfigParts> {
  return {
    raw: kubeconfig.raw,
    host: kubeconfig.host,
    cluster_ca_certificate: kubeconfig.clusterCaCertificate,
    client_certificate: kubeconfig.clientCertificate,
    client_key: kubeconfig.clientKey,
    ca_fingerprint: kubeconfig.caFingerprint,
    expires_at: kubeconfig.expiresAt.toISOString(),
  };
}

export const kubeconfigData = dataSource(
  "The admin kubeconfig, fetched on every refresh. Like every data source, it is stored in state.",
  kubeconfigParts,
  async (cluster) => partsOf(await cluster.kubeconfig.get()),
);
