// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface EphemeralOvhKubeKubeconfigConfig extends blocks.ProviderChoice {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** If OVH confirms that the cluster is deleted, gives a loopback address that answers 404 instead of an error, so that refresh forgets the cluster's contents. */
  readonly allowDeleted?: boolean | cdktf.IResolvable;
  /** The addresses to suggest for `-target` when the API server does not answer. */
  readonly repairTargets?: readonly string[];
}

const type: blocks.BlockType = {
  name: "ovhkube_kubeconfig",
  layout: { serviceName: true, kubeId: true, allowDeleted: true, repairTargets: true },
};

/** `ovhkube_kubeconfig`: The admin kubeconfig, never stored. Opening it checks that the API server accepts it. */
export class EphemeralOvhKubeKubeconfig extends blocks.EphemeralBlock {
  constructor(scope: Construct, id: string, config: EphemeralOvhKubeKubeconfigConfig) {
    super(scope, id, type, config);
  }

  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  public get serviceName(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("service_name"));
  }

  /** The cluster's id. */
  public get kubeId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kube_id"));
  }

  /** If OVH confirms that the cluster is deleted, gives a loopback address that answers 404 instead of an error, so that refresh forgets the cluster's contents. */
  public get allowDeleted(): cdktf.IResolvable {
    return this.interpolationForAttribute("allow_deleted");
  }

  /** The addresses to suggest for `-target` when the API server does not answer. */
  public get repairTargets(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("repair_targets"));
  }

  /** The whole kubeconfig file. */
  public get raw(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("raw"));
  }

  /** The API server's URL. */
  public get host(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("host"));
  }

  /** The CA certificate, as PEM. */
  public get clusterCaCertificate(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("cluster_ca_certificate"));
  }

  /** The admin certificate, as PEM. It differs on every read. */
  public get clientCertificate(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("client_certificate"));
  }

  /** The admin key, as PEM. */
  public get clientKey(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("client_key"));
  }

  /** The CA's SHA-256, in hex. */
  public get caFingerprint(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("ca_fingerprint"));
  }

  /** When the admin certificate expires, in RFC 3339. */
  public get expiresAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("expires_at"));
  }
}
