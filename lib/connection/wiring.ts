import { createHash, X509Certificate } from "node:crypto";
import { ProviderSettings } from "./provider-settings";

/** What a source of credentials gives to a `ClusterConnection`. */
export interface ConnectionWiring {
  readonly providerSettings: ProviderSettings;
  readonly host: string;
  readonly clusterCaCertificate: string;
  readonly caFingerprint: string;
  readonly proxyUrl?: string;
  readonly tlsServerName?: string;
  /** The bare address of an attribute that changes when this very plan empties the cluster. */
  readonly contentsSignal?: string;
  /** Text that differs after a wipe or a replacement. It can also differ without one, so it must delete nothing. */
  readonly contentsVersion?: string;
  /** Whether the stack that holds the connection also creates the cluster. */
  readonly createsCluster?: boolean;
}

export type Authority = Pick<ConnectionWiring, "clusterCaCertificate" | "caFingerprint">;

export function authorityOf(certificates: X509Certificate[]): Authority {
  const der = Buffer.concat(certificates.map(({ raw }) => raw));
  return { clusterCaCertificate: certificates.join(""), caFingerprint: createHash("sha256").update(der).digest("hex") };
}
