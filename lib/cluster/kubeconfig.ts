/** A cluster's admin credentials. Outputs that use `raw` or `clientKey` are made sensitive. */
export interface Kubeconfig {
  /** The whole file. */
  readonly raw: string;
  /** The API server's URL. */
  readonly host: string;
  /** PEM. */
  readonly clusterCaCertificate: string;
  /** PEM. OVH issues a new one on every read. */
  readonly clientCertificate: string;
  /** PEM. */
  readonly clientKey: string;
  /** The CA's SHA-256, in hex. */
  readonly caFingerprint: string;
  /** When the client certificate expires, in RFC 3339. */
  readonly expiresAt: string;
}
