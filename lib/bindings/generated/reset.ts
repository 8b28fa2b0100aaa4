// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeResetConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** A new value for an existing key fires the reset. Adding or removing a key does not. */
  readonly triggers?: Readonly<Record<string, string>>;
  /** Creates the resource without calling OVH. */
  readonly skip?: boolean | cdktf.IResolvable;
  /** The resource's own address, which the constructs set. With it, a creation that follows no earlier state of this resource counts as doubtful: a kubeconfig reset then fires with a warning, and a full reset does not fire. */
  readonly guardKey?: string;
  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  readonly resumable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeResetTimeouts;
  /** `reinstall` (the default) keeps the machines, and `delete` removes them. */
  readonly workerNodesPolicy?: string;
  /** When false, a plan that would fire is refused. Default: true. */
  readonly allowFullReset?: boolean | cdktf.IResolvable;
}

export interface OvhKubeResetTimeouts {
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
  name: "ovhkube_reset",
  layout: {
    serviceName: true,
    kubeId: true,
    triggers: true,
    skip: true,
    guardKey: true,
    resumable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
    workerNodesPolicy: true,
    allowFullReset: true,
  },
};

/** `ovhkube_reset`: Wipes the cluster when it is created or a trigger changes: everything inside is lost, while the cluster's id, settings and IP restrictions are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`. */
export class OvhKubeReset extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeResetConfig) {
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

  /** A new value for an existing key fires the reset. Adding or removing a key does not. */
  public get triggers(): Record<string, string> {
    return cdktf.Token.asStringMap(this.interpolationForAttribute("triggers"));
  }

  /** Creates the resource without calling OVH. */
  public get skip(): cdktf.IResolvable {
    return this.interpolationForAttribute("skip");
  }

  /** The resource's own address, which the constructs set. With it, a creation that follows no earlier state of this resource counts as doubtful: a kubeconfig reset then fires with a warning, and a full reset does not fire. */
  public get guardKey(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("guard_key"));
  }

  /** Changes each time the reset fires. Null until it has. */
  public get resetId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("reset_id"));
  }

  /** Shows in the plan what a taint or `-replace` will do. Refresh clears it. */
  public get notice(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("notice"));
  }

  /** Whether this resource has ever called OVH. */
  public get fired(): cdktf.IResolvable {
    return this.interpolationForAttribute("fired");
  }

  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  public get resumable(): cdktf.IResolvable {
    return this.interpolationForAttribute("resumable");
  }

  /** The reset that the next apply resumes, if any. */
  public get pending(): cdktf.IResolvable {
    return this.interpolationForAttribute("pending");
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }

  /** `reinstall` (the default) keeps the machines, and `delete` removes them. */
  public get workerNodesPolicy(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("worker_nodes_policy"));
  }

  /** When false, a plan that would fire is refused. Default: true. */
  public get allowFullReset(): cdktf.IResolvable {
    return this.interpolationForAttribute("allow_full_reset");
  }
}
