import { rootCertificates } from "node:tls";
import { TerraformStack, Testing } from "cdktf";
import { ClusterConnection } from "../../lib/cluster/connection";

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

export const synthesize = (stack) => JSON.parse(Testing.synth(stack, true));

export const addresses = (stack) =>
  Object.entries<object>(synthesize(stack).resource)
    .flatMap(([type, byName]) => Object.keys(byName).map((name) => `${type}.${name}`))
    .sort();

/** The message that `action` throws, with inner constructs called Default left out of its paths. */
export function refusal(action: () => unknown) {
  try {
    action();
  } catch (error) {
    return (error as Error).message.replaceAll("/Default", "");
  }
  throw new Error("It was accepted.");
}
