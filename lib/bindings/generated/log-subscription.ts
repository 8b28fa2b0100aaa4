// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeLogSubscriptionConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** The kind of log: `audit`. */
  readonly kind: string;
  /** The Logs Data Platform stream to send it to. */
  readonly streamId: string;
  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  readonly restoreAfter?: string;
  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  readonly clusterReplaceable?: boolean | cdktf.IResolvable;
  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  readonly resumable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeLogSubscriptionTimeouts;
}

export interface OvhKubeLogSubscriptionTimeouts {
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
  name: "ovhkube_log_subscription",
  layout: {
    serviceName: true,
    kubeId: true,
    kind: true,
    streamId: true,
    restoreAfter: true,
    clusterReplaceable: true,
    resumable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
  },
};

/** `ovhkube_log_subscription`: Sends the cluster's logs to a Logs Data Platform stream. Import it as `<service_name>/<kube_id>/<id>`. */
export class OvhKubeLogSubscription extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeLogSubscriptionConfig) {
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

  /** The same as `id`. */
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

  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  public get restoreAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("restore_after"));
  }

  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  public get clusterReplaceable(): cdktf.IResolvable {
    return this.interpolationForAttribute("cluster_replaceable");
  }

  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  public get resumable(): cdktf.IResolvable {
    return this.interpolationForAttribute("resumable");
  }

  /** The operation that the next apply waits for, if any. */
  public get pending(): cdktf.IResolvable {
    return this.interpolationForAttribute("pending");
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }
}
