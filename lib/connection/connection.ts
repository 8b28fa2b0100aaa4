import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformProvider, TerraformStack } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { constructError } from "../core/errors";
import { listConnection } from "../core/inventory";
import { terraformNameOf } from "../core/naming";
import { declareRecordProvider } from "../core/replace-on-change";
import { refuseHcl } from "../core/synthesis";
import { ClusterCredentialsProps, credentialsWiring } from "./credentials";
import { KubeconfigFileProps, kubeconfigFileWiring } from "./kubeconfig-file";
import { manifestsProviderOf } from "./manifests/provider";
import { pointAtCluster } from "./private/added-provider";
import { manageContents } from "./private/contents";
import { ConnectionWiring, ProviderSettings } from "./wiring";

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

/** Get one from `cluster.connect()`, or for any other cluster from `fromCredentials` or `fromKubeconfig`. */
export class ClusterConnection extends Construct implements IClusterConnection {
  /** Connects to the cluster that a kubeconfig file names. */
  public static fromKubeconfig(scope: Construct, id: string, props: KubeconfigFileProps): ClusterConnection {
    return new ClusterConnection(scope, id, (connection) => kubeconfigFileWiring(connection, props));
  }

  /** Connects to any cluster, even one that another provider creates in the same apply. */
  public static fromCredentials(scope: Construct, id: string, props: ClusterCredentialsProps): ClusterConnection {
    return new ClusterConnection(scope, id, (connection) => credentialsWiring(connection, props));
  }

  /** @internal */
  public static _wired(scope: Construct, id: string, wire: (inner: Construct) => ConnectionWiring): ClusterConnection {
    return new ClusterConnection(scope, id, wire);
  }

  public readonly kubernetes: KubernetesProvider;
  public readonly helm: HelmProvider;
  public readonly host: string;
  public readonly clusterCaCertificate: string;
  public readonly caFingerprint: string;
  public readonly proxyUrl?: string;
  public readonly tlsServerName?: string;
  /** The credentials, to spread into another provider's props. They may be ephemeral, so nothing else can take them. */
  public readonly providerSettings: ProviderSettings;

  private readonly wiring: ConnectionWiring;
  private readonly providers: TerraformProvider[] = [];

  private constructor(scope: Construct, id: string, wire: (connection: Construct) => ConnectionWiring) {
    super(scope, id);
    const wiring = (this.wiring = wire(this));
    this.host = wiring.host;
    this.clusterCaCertificate = wiring.clusterCaCertificate;
    this.caFingerprint = wiring.caFingerprint;
    this.proxyUrl = wiring.proxyUrl;
    this.tlsServerName = wiring.tlsServerName;
    const settings = Object.entries(wiring.providerSettings).filter(([, value]) => value !== undefined);
    this.providerSettings = Object.fromEntries(settings);

    // All three exist even when unused: Terraform needs a provider to delete the last resource that used it.
    const alias = terraformNameOf(this);
    const { exec, ...plain } = this.providerSettings;
    this.kubernetes = new prebuilt.KubernetesProvider(this, "kubernetes", {
      alias,
      ...plain,
      exec: exec && [exec],
      // Despite their names, these leave alone only the keys that the code does not set.
      ignoreLabels: [".*"],
      ignoreAnnotations: [".*"],
    });
    this.helm = new prebuilt.HelmProvider(this, "helm", { alias, kubernetes: this.providerSettings });
    this.adopt(this.kubernetes);
    this.adopt(this.helm);
    // Not adopted, or the stack's other ovhkube resources would be given it.
    this.providers.push(manifestsProviderOf(this).block);
    declareRecordProvider(this);
    refuseHcl(this);
    listConnection(this, this.providers);
  }

  /**
   * Makes the resources of another provider contents of the cluster, which a wipe or a replacement installs again.
   * Give the provider `providerSettings` first.
   */
  public addProvider(provider: TerraformProvider): void {
    pointAtCluster(this, provider, this.providerSettings);
    this.adopt(provider);
  }

  private adopt(provider: TerraformProvider): void {
    manageContents(this, this.wiring, provider);
    this.providers.push(provider);
  }
}

/** A provider serves only its own stack. */
export function checkConnection(scope: IConstruct, prop: string, connection: IClusterConnection): void {
  if (!connection?.kubernetes) {
    throw constructError(
      scope,
      `${prop} must come from \`cluster.connect()\` or \`ClusterConnection.fromKubeconfig\` or \`fromCredentials\`.`,
    );
  }
  if (TerraformStack.of(connection) !== TerraformStack.of(scope)) {
    throw constructError(
      scope,
      `${prop} ${connection.node.path} belongs to another stack. Make one in this stack, as \`cluster.connect(this)\` does.`,
    );
  }
}
