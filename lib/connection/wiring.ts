/** Settings that the Kubernetes and Helm providers both understand. */
export interface ProviderSettings {
  readonly host?: string;
  readonly clusterCaCertificate?: string;
  readonly clientCertificate?: string;
  readonly clientKey?: string;
  readonly configPath?: string;
  readonly configContext?: string;
}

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
  /** Whether the stack that holds the connection also creates the cluster. */
  readonly createsCluster?: boolean;
}
