// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeOidcConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  readonly restoreAfter?: string;
  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  readonly clusterReplaceable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeOidcTimeouts;
  /** The audience that tokens must have. */
  readonly clientId: string;
  /** The issuer's `https://` URL. */
  readonly issuerUrl: string;
  /** The claim that names the user. Default: `sub`. */
  readonly oidcUsernameClaim?: string;
  /** Put before user names. */
  readonly oidcUsernamePrefix?: string;
  /** The claims that list the user's groups. */
  readonly oidcGroupsClaim?: readonly string[];
  /** Put before group names. */
  readonly oidcGroupsPrefix?: string;
  /** Claims that tokens must have, as `key=value`. */
  readonly oidcRequiredClaim?: readonly string[];
  /** The accepted algorithms. Default: `RS256`. */
  readonly oidcSigningAlgs?: readonly string[];
  /** The issuer's CA, as base64 of PEM. Default: the public CAs. */
  readonly oidcCaContent?: string;
}

export interface OvhKubeOidcTimeouts {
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
  name: "ovhkube_oidc",
  layout: {
    serviceName: true,
    kubeId: true,
    restoreAfter: true,
    clusterReplaceable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
    clientId: true,
    issuerUrl: true,
    oidcUsernameClaim: true,
    oidcUsernamePrefix: true,
    oidcGroupsClaim: true,
    oidcGroupsPrefix: true,
    oidcRequiredClaim: true,
    oidcSigningAlgs: true,
    oidcCaContent: true,
  },
};

/** `ovhkube_oidc`: The OpenID Connect issuer whose tokens the cluster's API server accepts. Import it as `<service_name>/<kube_id>`. */
export class OvhKubeOidc extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeOidcConfig) {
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

  /** The cluster's id. */
  public get id(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("id"));
  }

  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  public get restoreAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("restore_after"));
  }

  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  public get clusterReplaceable(): cdktf.IResolvable {
    return this.interpolationForAttribute("cluster_replaceable");
  }

  /** The operation that the next apply resumes, if any. */
  public get pending(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("pending"));
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }

  /** The audience that tokens must have. */
  public get clientId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("client_id"));
  }

  /** The issuer's `https://` URL. */
  public get issuerUrl(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("issuer_url"));
  }

  /** The claim that names the user. Default: `sub`. */
  public get oidcUsernameClaim(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("oidc_username_claim"));
  }

  /** Put before user names. */
  public get oidcUsernamePrefix(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("oidc_username_prefix"));
  }

  /** The claims that list the user's groups. */
  public get oidcGroupsClaim(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("oidc_groups_claim"));
  }

  /** Put before group names. */
  public get oidcGroupsPrefix(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("oidc_groups_prefix"));
  }

  /** Claims that tokens must have, as `key=value`. */
  public get oidcRequiredClaim(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("oidc_required_claim"));
  }

  /** The accepted algorithms. Default: `RS256`. */
  public get oidcSigningAlgs(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("oidc_signing_algs"));
  }

  /** The issuer's CA, as base64 of PEM. Default: the public CAs. */
  public get oidcCaContent(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("oidc_ca_content"));
  }
}
