import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { Construct, IConstruct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { KubeconfigFileProps, kubeconfigFileWiring } from "./kubeconfig-file";
import { manageContents } from "./private/contents";
import { listConnection } from "../core/inventory";
import { refuseHcl } from "../core/json-only";
import { terraformNameOf } from "../core/naming";
import { declareRecordProvider } from "../core/replace-on-change";
import { ConnectionWiring } from "./wiring";

/** A way into one cluster: configured providers, and the public facts that derived credentials need. */
export interface IClusterConnection extends IConstruct {
  /** Pass as `provider` to Kubernetes resources. */
  readonly kubernetes: KubernetesProvider;
  /** Pass as `provider` to Helm releases. */
  readonly helm: HelmProvider;
  /** The API server's URL, with `https://`. */
  readonly host: string;
  /** The cluster's CA certificate, as PEM. It is no secret. */
  readonly clusterCaCertificate: string;
  /** Changes whenever the CA does, whoever rotated it. Key derived credentials on it. */
  readonly caFingerprint: string;
  /** The proxy through which the API server is reached, if any. */
  readonly proxyUrl?: string;
  /** The name to expect in the server's certificate, if it is not the one in `host`. */
  readonly tlsServerName?: string;
}

/** Get one from `cluster.connect()`, or from `ClusterConnection.fromKubeconfig` for any other cluster. */
export class ClusterConnection extends Construct implements IClusterConnection {
  /** Connects to the cluster that a kubeconfig file names. */
  public static fromKubeconfig(scope: Construct, id: string, props: KubeconfigFileProps): IClusterConnection {
    return new ClusterConnection(scope, id, (connection) => kubeconfigFileWiring(connection, props));
  }

  public readonly kubernetes: KubernetesProvider;
  public readonly helm: HelmProvider;
  public readonly host: string;
  public readonly clusterCaCertificate: string;
  public readonly caFingerprint: string;
  public readonly proxyUrl?: string;
  public readonly tlsServerName?: string;

  /** @internal */
  constructor(scope: Construct, id: string, wire: (connection: Construct) => ConnectionWiring) {
    super(scope, id);
    const wiring = wire(this);
    this.host = wiring.host;
    this.clusterCaCertificate = wiring.clusterCaCertificate;
    this.caFingerprint = wiring.caFingerprint;
    this.proxyUrl = wiring.proxyUrl;
    this.tlsServerName = wiring.tlsServerName;

    // Both exist even when unused: Terraform needs a provider to delete the last resource that used it.
    const alias = terraformNameOf(this);
    this.kubernetes = new prebuilt.KubernetesProvider(this, "kubernetes", {
      alias,
      ...wiring.providerSettings,
      // Despite their names, these leave alone only the keys that the code does not set.
      ignoreLabels: [".*"],
      ignoreAnnotations: [".*"],
    });
    this.helm = new prebuilt.HelmProvider(this, "helm", { alias, kubernetes: wiring.providerSettings });
    manageContents(this, wiring);
    declareRecordProvider(this);
    refuseHcl(this);
    listConnection(this);
  }
}
