// Generated from the provider's declarations by `npm run generate`. Do not edit.
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface ActionOvhKubeKubeconfigResetConfig extends blocks.ProviderChoice {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** How long to wait. Default: `10h`. */
  readonly timeout?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_kubeconfig_reset",
  layout: { serviceName: true, kubeId: true, timeout: true },
};

/** `ovhkube_kubeconfig_reset`: Gives the cluster a new CA. Deploy afterwards: an action changes no state. */
export class ActionOvhKubeKubeconfigReset extends blocks.ActionBlock {
  constructor(scope: Construct, id: string, config: ActionOvhKubeKubeconfigResetConfig) {
    super(scope, id, type, config);
  }
}
