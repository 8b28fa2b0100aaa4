// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeIpRestrictionsConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
}

const type: blocks.BlockType = { name: "ovhkube_ip_restrictions", layout: { serviceName: true, kubeId: true } };

/** `ovhkube_ip_restrictions`: The addresses that may reach a cluster's API server. */
export class DataOvhKubeIpRestrictions extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeIpRestrictionsConfig) {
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

  /** The IPv4 ranges that may reach the API server. An empty set lets everyone in. */
  public get ips(): string[] {
    return cdktf.Fn.tolist(this.interpolationForAttribute("ips"));
  }
}
