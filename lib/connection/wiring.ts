import { createHash, X509Certificate } from "node:crypto";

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

/** How a provider runs a credential plugin. */
export interface ExecSettings {
  /** The version of the plugin's protocol. */
  readonly apiVersion: string;
  /** The program. */
  readonly command: string;
  /** Its arguments. */
  readonly args?: string[];
  /** Variables that are added to its environment. */
  readonly env?: Record<string, string>;
}

/** A connection's credentials, under the names that the providers for Kubernetes share. Unused ones are absent. */
export interface ProviderSettings {
  /** The API server's URL. */
  readonly host?: string;
  /** PEM. */
  readonly clusterCaCertificate?: string;
  /** PEM. */
  readonly clientCertificate?: string;
  /** PEM. */
  readonly clientKey?: string;
  /** A bearer token. */
  readonly token?: string;
  /** A credential plugin. */
  readonly exec?: ExecSettings;
  /** The proxy through which the API server is reached. */
  readonly proxyUrl?: string;
  /** The name to expect in the server's certificate. */
  readonly tlsServerName?: string;
  /** The kubeconfig of `fromKubeconfig`. Otherwise it is the null device, so that the provider reads no other file. */
  readonly configPath?: string;
  /** The context in that kubeconfig. */
  readonly configContext?: string;
}
