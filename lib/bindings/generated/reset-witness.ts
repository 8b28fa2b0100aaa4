// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeResetWitnessConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** `rotation` or `wipe`. */
  readonly kind: string;
  /** The reset's `guard_key`. A new one replaces it, unless the same rotation has moved. */
  readonly guardKey: string;
  /** Its own address, for the commands in its messages. */
  readonly ownAddress?: string;
  /** The reset's `reset_id`. */
  readonly afterReset?: string;
  /** A rotation's `declaration_id`. */
  readonly declarationId?: string;
  /** A wipe's `settled_triggers`. */
  readonly settledTriggers?: readonly string[];
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeResetWitnessTimeouts;
}

export interface OvhKubeResetWitnessTimeouts {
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
  name: "ovhkube_reset_witness",
  layout: {
    serviceName: true,
    kubeId: true,
    kind: true,
    guardKey: true,
    ownAddress: true,
    afterReset: true,
    declarationId: true,
    settledTriggers: true,
    timeouts: { create: true, update: true, delete: true, default: true },
  },
};

/** `ovhkube_reset_witness`: Follows one reset, and keeps what must outlive it when a replacement is cut short: that it was declared, the trigger values that have wiped, and the IP restrictions. It fires a rotation that was lost from state, and puts back restrictions that a wipe took away. Creating or destroying it changes nothing in the cluster. */
export class OvhKubeResetWitness extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeResetWitnessConfig) {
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

  /** `rotation` or `wipe`. */
  public get kind(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kind"));
  }

  /** The reset's `guard_key`. A new one replaces it, unless the same rotation has moved. */
  public get guardKey(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("guard_key"));
  }

  /** Its own address, for the commands in its messages. */
  public get ownAddress(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("own_address"));
  }

  /** The reset's `reset_id`. */
  public get afterReset(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("after_reset"));
  }

  /** A rotation's `declaration_id`. */
  public get declarationId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("declaration_id"));
  }

  /** A wipe's `settled_triggers`. */
  public get settledTriggers(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("settled_triggers"));
  }

  /** All the `settled_triggers` that it has been given. */
  public get knownTriggers(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("known_triggers"));
  }

  /** Changes each time it fires a lost rotation. Null until it has. */
  public get resetId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("reset_id"));
  }

  /** The lost rotation that it has sent, if the next apply must look into it. */
  public get pending(): cdktf.IResolvable {
    return this.interpolationForAttribute("pending");
  }

  /** The cluster's last known IP restrictions. */
  public get ipRestrictions(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("ip_restrictions"));
  }

  /** The CA when they were last seen. */
  public get caFingerprint(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("ca_fingerprint"));
  }

  /** The UID of `kube-system` when they were last seen. */
  public get contentsId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("contents_id"));
  }

  /** Whether they are gone, and a reset may be the cause. */
  public get restrictionsLost(): cdktf.IResolvable {
    return this.interpolationForAttribute("restrictions_lost");
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }
}
