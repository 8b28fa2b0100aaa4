// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeLogSubscriptionConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** The subscription's id. */
  readonly subscriptionId: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_log_subscription",
  layout: { serviceName: true, kubeId: true, subscriptionId: true },
};

/** `ovhkube_log_subscription`: A log subscription, found by id. */
export class DataOvhKubeLogSubscription extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeLogSubscriptionConfig) {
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

  /** The kind of log: `audit`. */
  public get kind(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kind"));
  }

  /** The Logs Data Platform stream to send it to. */
  public get streamId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("stream_id"));
  }

  /** The subscription's id. */
  public get id(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("id"));
  }

  /** The subscription's id. */
  public get subscriptionId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("subscription_id"));
  }

  /** When it was created. */
  public get createdAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("created_at"));
  }

  /** When it last changed. */
  public get updatedAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("updated_at"));
  }

  /** What the logs come from, as a list of one. */
  public get resource(): cdktf.IResolvable {
    return this.interpolationForAttribute("resource");
  }
}
