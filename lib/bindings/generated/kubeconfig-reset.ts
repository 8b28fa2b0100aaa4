// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeKubeconfigResetConfig extends cdktf.TerraformMetaArguments {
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
  readonly timeouts?: OvhKubeKubeconfigResetTimeouts;
  /** Fires once the CA is older than this, such as `90d`. */
  readonly rotateAfter?: string;
  /** Holds `rotate_after` back until a deploy falls inside it. */
  readonly window?: OvhKubeKubeconfigResetWindow;
  /** The time that `rotate_after` is judged at before the first refresh: `plantimestamp()`. */
  readonly declaredAt?: string;
}

export interface OvhKubeKubeconfigResetTimeouts {
  /** The limit for creating. */
  readonly create?: string;
  /** The limit for updating. */
  readonly update?: string;
  /** The limit for deleting. */
  readonly delete?: string;
  /** The limit where no other is given. Default: `10h`. */
  readonly default?: string;
}

export interface OvhKubeKubeconfigResetWindow {
  /** The days on which it opens, from `mon` to `sun`. Default: every day. */
  readonly days?: readonly string[];
  /** When it opens, such as `02:00`. */
  readonly start: string;
  /** How long it stays open, such as `4h`. */
  readonly duration: string;
  /** An IANA time zone. Default: `UTC`. */
  readonly timeZone?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_kubeconfig_reset",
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
    rotateAfter: true,
    window: { days: true, start: true, duration: true, timeZone: true },
    declaredAt: true,
  },
};

/** `ovhkube_kubeconfig_reset`: Gives the cluster a new CA when it is created or a trigger changes: every kubeconfig stops working, and Kubernetes objects are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`. */
export class OvhKubeKubeconfigReset extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeKubeconfigResetConfig) {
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

  /** Changes when the resource is created with no earlier state. It is for the witness. */
  public get declarationId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("declaration_id"));
  }

  /** Fires once the CA is older than this, such as `90d`. */
  public get rotateAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("rotate_after"));
  }

  /** Holds `rotate_after` back until a deploy falls inside it. */
  public get window(): cdktf.IResolvable {
    return this.interpolationForAttribute("window");
  }

  /** The time that `rotate_after` is judged at before the first refresh: `plantimestamp()`. */
  public get declaredAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("declared_at"));
  }
}
