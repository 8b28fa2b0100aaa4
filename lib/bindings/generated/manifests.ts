// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeManifestsConfig extends cdktf.TerraformMetaArguments {
  /** Tells this resource from the others in the provider's `manifests`. */
  readonly name: string;
  /** Each value is one object, as JSON. Its key only labels it in plans. */
  readonly objects?: Readonly<Record<string, string>>;
  /** The same for Secrets, which plans must not show. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** Marks the objects as this configuration's. Give each configuration that shares a cluster its own. Default: "terraform". */
  readonly owner?: string;
  /** Whether to wait until objects are ready, and until deleted ones are gone. Default: true. */
  readonly wait?: boolean | cdktf.IResolvable;
  /** How long each wait may take. Default: 300. */
  readonly timeoutSeconds?: number;
  /** Whether to take over objects that already exist. Default: false. */
  readonly takeOwnership?: boolean | cdktf.IResolvable;
  /** Whether to delete a CRD that leaves, and with it every object of its kind. Default: false. */
  readonly deleteCrds?: boolean | cdktf.IResolvable;
  /** Whether to delete a namespace that leaves, and with it all that it holds. Default: false. */
  readonly deleteNamespaces?: boolean | cdktf.IResolvable;
  /** A change makes the apply check every object. Give a value that a wipe changes. */
  readonly restoreAfter?: string;
  /** Report a failed creation in `failure`, so that Terraform does not taint the resource. Pair it with a postcondition on `self.failure == null`, as the construct does. */
  readonly resumable?: boolean | cdktf.IResolvable;
}

const type: blocks.BlockType = {
  name: "ovhkube_manifests",
  layout: {
    name: true,
    objects: true,
    secrets: true,
    owner: true,
    wait: true,
    timeoutSeconds: true,
    takeOwnership: true,
    deleteCrds: true,
    deleteNamespaces: true,
    restoreAfter: true,
    resumable: true,
  },
};

/** `ovhkube_manifests`: Kubernetes objects of any kind, applied with server-side apply to the provider's `kubernetes` cluster. */
export class OvhKubeManifests extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeManifestsConfig) {
    super(scope, id, type, config);
  }

  /** Tells this resource from the others in the provider's `manifests`. */
  public get name(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("name"));
  }

  /** Each value is one object, as JSON. Its key only labels it in plans. */
  public get objects(): Record<string, string> {
    return cdktf.Token.asStringMap(this.interpolationForAttribute("objects"));
  }

  /** The same for Secrets, which plans must not show. */
  public get secrets(): Record<string, string> {
    return cdktf.Token.asStringMap(this.interpolationForAttribute("secrets"));
  }

  /** Marks the objects as this configuration's. Give each configuration that shares a cluster its own. Default: "terraform". */
  public get owner(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("owner"));
  }

  /** Whether to wait until objects are ready, and until deleted ones are gone. Default: true. */
  public get wait(): cdktf.IResolvable {
    return this.interpolationForAttribute("wait");
  }

  /** How long each wait may take. Default: 300. */
  public get timeoutSeconds(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("timeout_seconds"));
  }

  /** Whether to take over objects that already exist. Default: false. */
  public get takeOwnership(): cdktf.IResolvable {
    return this.interpolationForAttribute("take_ownership");
  }

  /** Whether to delete a CRD that leaves, and with it every object of its kind. Default: false. */
  public get deleteCrds(): cdktf.IResolvable {
    return this.interpolationForAttribute("delete_crds");
  }

  /** Whether to delete a namespace that leaves, and with it all that it holds. Default: false. */
  public get deleteNamespaces(): cdktf.IResolvable {
    return this.interpolationForAttribute("delete_namespaces");
  }

  /** A change makes the apply check every object. Give a value that a wipe changes. */
  public get restoreAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("restore_after"));
  }

  /** Report a failed creation in `failure`, so that Terraform does not taint the resource. Pair it with a postcondition on `self.failure == null`, as the construct does. */
  public get resumable(): cdktf.IResolvable {
    return this.interpolationForAttribute("resumable");
  }

  /** Why a resumable creation has just failed. */
  public get failure(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("failure"));
  }

  /** The objects that refresh found to differ from the code, and how. An apply repairs them. */
  public get drift(): Record<string, string> {
    return cdktf.Token.asStringMap(this.interpolationForAttribute("drift"));
  }

  /** The fields of each Secret, each with a count that rises when its value changes. */
  public get secretFields(): Record<string, string> {
    return cdktf.Token.asStringMap(this.interpolationForAttribute("secret_fields"));
  }

  /** The provider's record of what it applied. It is sensitive only to keep plans short. */
  public get inventory(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("inventory"));
  }
}
