// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface ActionOvhKubeResetConfig extends blocks.ProviderChoice {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** How long to wait. Default: `10h`. */
  readonly timeout?: string;
  /** `reinstall` (the default) keeps the machines, and `delete` removes them. */
  readonly workerNodesPolicy?: string;
  /** Must be true, or the plan refuses the action. */
  readonly allowFullReset?: boolean | cdktf.IResolvable;
}

const type: blocks.BlockType = {
  name: "ovhkube_reset",
  layout: { serviceName: true, kubeId: true, timeout: true, workerNodesPolicy: true, allowFullReset: true },
};

/** `ovhkube_reset`: Wipes the cluster. Deploy afterwards: an action changes no state. */
export class ActionOvhKubeReset extends blocks.ActionBlock {
  constructor(scope: Construct, id: string, config: ActionOvhKubeResetConfig) {
    super(scope, id, type, config);
  }
}
