import { rootCertificates } from "node:tls";
import { TerraformStack, Testing } from "cdktf";
import { ClusterConnection } from "../../lib/connection/connection";

export const someCa = rootCertificates[0];

/** A connection for tests that only synthesize. */
export function offlineConnection(
  stack = new TerraformStack(Testing.app(), "main"),
  id = "k8s",
  host = "https://a.invalid",
) {
  const wiring = { providerSettings: { host }, host, clusterCaCertificate: someCa, caFingerprint: "0" };
  return { stack, connection: new ClusterConnection(stack, id, () => wiring) };
}
