// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeIpRestrictionsConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  readonly restoreAfter?: string;
  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  readonly clusterReplaceable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeIpRestrictionsTimeouts;
  /** The IPv4 ranges that may reach the API server. An empty set lets everyone in. */
  readonly ips: readonly string[];
}

export interface OvhKubeIpRestrictionsTimeouts {
  /** The limit for creating. */
  readonly create?: string;
  /** The limit for updating. */
  readonly update?: string;
  /** The limit for deleting. */
  readonly delete?: string;
  /** The limit where no other is given. Default: `10h`. */
  readonly default?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_ip_restrictions",
  layout: {
    serviceName: true,
    kubeId: true,
    restoreAfter: true,
    clusterReplaceable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
    ips: true,
  },
};

/** `ovhkube_ip_restrictions`: The addresses that may reach the cluster's API server. Import it as `<service_name>/<kube_id>`. */
export class OvhKubeIpRestrictions extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeIpRestrictionsConfig) {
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

  /** The cluster's id. */
  public get id(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("id"));
  }

  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  public get restoreAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("restore_after"));
  }

  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  public get clusterReplaceable(): cdktf.IResolvable {
    return this.interpolationForAttribute("cluster_replaceable");
  }

  /** The operation that the next apply resumes, if any. */
  public get pending(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("pending"));
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }

  /** The IPv4 ranges that may reach the API server. An empty set lets everyone in. */
  public get ips(): string[] {
    return cdktf.Fn.tolist(this.interpolationForAttribute("ips"));
  }
}
