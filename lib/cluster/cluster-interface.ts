import { IResolvable, TerraformProvider } from "cdktf";
import { Construct, IConstruct } from "constructs";
import type { ClusterConnection } from "../connection/connection";
import type { IpRestrictions, IpRestrictionsOptions } from "./ip-restrictions";
import type { LogSubscription, LogSubscriptionOptions } from "./log-subscription";
import type { NodePool, NodePoolOptions } from "./node-pool";
import type { Oidc, OidcOptions } from "./oidc";

export interface ConnectOptions {
  /**
   * The `OvhKubeProvider` that fetches the credentials.
   * @default - the cluster's own, or in another stack, the one there that has no alias
   */
  readonly provider?: TerraformProvider;
}

/** A cluster, whether this app manages it or not. */
export interface ICluster extends IConstruct {
  /** The cluster's id. */
  readonly kubeId: string;
  /** Undefined when `OVH_CLOUD_PROJECT_SERVICE` gives it. */
  readonly serviceName: string | undefined;
  /** Undefined for a cluster that is managed elsewhere. */
  readonly region: string | undefined;
  /** The `OvhKubeProvider` that it was given, if any. */
  readonly provider: TerraformProvider | undefined;
  /** Whether a `ClusterReset` may fire. */
  readonly allowFullReset: boolean;
  /** The admin kubeconfig, read after any reset. Using it puts the admin key in state. */
  readonly kubeconfig: Kubeconfig;
  /** The cluster's nodes, as the `ovhkube_nodes` data source lists them. */
  readonly nodes: IResolvable;

  /**
   * Kubernetes and Helm providers that keep working through resets, with no key in state. A stack has one
   * connection to a cluster. Pass `scope` from another stack: only ids cross, and that stack fetches its own credentials.
   */
  connect(scope?: Construct, options?: ConnectOptions): ClusterConnection;
  /** Adds a pool, named `id` unless `options` has a name. */
  addNodePool(id: string, options: NodePoolOptions): NodePool;
  /** Sends its logs to a stream. */
  addLogSubscription(id: string, options: LogSubscriptionOptions): LogSubscription;
  /** Makes its API server accept an issuer's tokens. */
  configureOidc(options: OidcOptions): Oidc;
  /** Limits who can reach its API server. */
  configureIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
  /**
   * The same as `configureOidc`, in TypeScript only.
   * @jsii ignore
   */
  setOidc(options: OidcOptions): Oidc;
  /**
   * The same as `configureIpRestrictions`, in TypeScript only.
   * @jsii ignore
   */
  setIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
}

/** What names the cluster that a construct belongs to. */
export interface InCluster {
  /** A `Cluster`, or one from `Cluster.fromAttributes`. */
  readonly cluster: ICluster;
}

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
