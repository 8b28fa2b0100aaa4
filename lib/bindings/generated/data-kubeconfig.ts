// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeKubeconfigConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
}

const type: blocks.BlockType = { name: "ovhkube_kubeconfig", layout: { serviceName: true, kubeId: true } };

/** `ovhkube_kubeconfig`: The admin kubeconfig, fetched on every refresh. Like every data source, it is stored in state. */
export class DataOvhKubeKubeconfig extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeKubeconfigConfig) {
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
