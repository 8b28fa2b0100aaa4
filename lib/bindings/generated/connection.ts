// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeConnectionConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** Whether `kube_id` comes from the cluster's own resource in this state, so that an unknown id means a new cluster. Default: false. */
  readonly managed?: boolean | cdktf.IResolvable;
  /** The `reset_id` of the cluster's `ovhkube_kubeconfig_reset`. */
  readonly afterRotation?: string;
  /** The `reset_id` of the cluster's `ovhkube_reset`. */
  readonly afterWipe?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_connection",
  layout: { serviceName: true, kubeId: true, managed: true, afterRotation: true, afterWipe: true },
};

/** `ovhkube_connection`: Tells the ephemeral kubeconfig which cluster to open in each phase, and tells the cluster's contents when they are lost. It writes nothing to OVH and stores no secret. */
export class OvhKubeConnection extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeConnectionConfig) {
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

  /** Whether `kube_id` comes from the cluster's own resource in this state, so that an unknown id means a new cluster. Default: false. */
  public get managed(): cdktf.IResolvable {
    return this.interpolationForAttribute("managed");
  }

  /** The `reset_id` of the cluster's `ovhkube_kubeconfig_reset`. */
  public get afterRotation(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("after_rotation"));
  }

  /** The `reset_id` of the cluster's `ovhkube_reset`. */
  public get afterWipe(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("after_wipe"));
  }

  /** The project to use in the plan phase. */
  public get planningServiceName(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("planning_service_name"));
  }

  /** The cluster to use in the plan phase: the one that holds the contents now. */
  public get planningKubeId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("planning_kube_id"));
  }

  /** For `replace_triggered_by`. Always `kept`, but unknown when this very plan empties the cluster. */
  public get contents(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("contents"));
  }

  /** The API server's URL. */
  public get host(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("host"));
  }

  /** The CA certificate, as PEM. */
  public get clusterCaCertificate(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("cluster_ca_certificate"));
  }

  /** The CA's SHA-256. Refresh keeps it current, and it is unknown while a reset is planned. */
  public get caFingerprint(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("ca_fingerprint"));
  }
}
