// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeNodesConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
}

const type: blocks.BlockType = { name: "ovhkube_nodes", layout: { serviceName: true, kubeId: true } };

/** `ovhkube_nodes`: All the nodes of a cluster. */
export class DataOvhKubeNodes extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeNodesConfig) {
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

  /** The nodes. */
  public get nodes(): cdktf.IResolvable {
    return this.interpolationForAttribute("nodes");
  }
}
