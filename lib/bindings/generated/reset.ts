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
  /** Creates the resource without calling OVH, even after a taint. */
  readonly skip?: boolean | cdktf.IResolvable;
  /** The resource's own address, which the constructs set. With it, a wipe that is created with no earlier state does not fire, and a rotation fires with a warning unless it is `witnessed`. */
  readonly guardKey?: string;
  /** The `guard_key` that it had before a `moved` block, so that a taint moves with it. */
  readonly movedFrom?: string;
  /** Whether an `ovhkube_reset_witness` follows it. Creating it with no earlier state then never fires it. */
  readonly witnessed?: boolean | cdktf.IResolvable;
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
    movedFrom: true,
    witnessed: true,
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

  /** Creates the resource without calling OVH, even after a taint. */
  public get skip(): cdktf.IResolvable {
    return this.interpolationForAttribute("skip");
  }

  /** The resource's own address, which the constructs set. With it, a wipe that is created with no earlier state does not fire, and a rotation fires with a warning unless it is `witnessed`. */
  public get guardKey(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("guard_key"));
  }

  /** The `guard_key` that it had before a `moved` block, so that a taint moves with it. */
  public get movedFrom(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("moved_from"));
  }

  /** Whether an `ovhkube_reset_witness` follows it. Creating it with no earlier state then never fires it. */
  public get witnessed(): cdktf.IResolvable {
    return this.interpolationForAttribute("witnessed");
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

  /** The reset that the next apply looks into, if any. */
  public get pending(): cdktf.IResolvable {
    return this.interpolationForAttribute("pending");
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }

  /** The UID of `kube-system` at the last apply. A taint or a trigger wipes only those contents. */
  public get contentsId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("contents_id"));
  }

  /** That UID at the last refresh, if the API server answered. */
  public get liveContentsId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("live_contents_id"));
  }

  /** Digests of the trigger values that can no longer wipe. */
  public get settledTriggers(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("settled_triggers"));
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
