// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeOidcConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
}

const type: blocks.BlockType = { name: "ovhkube_oidc", layout: { serviceName: true, kubeId: true } };

/** `ovhkube_oidc`: A cluster's OpenID Connect settings. They are null if it has none. */
export class DataOvhKubeOidc extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeOidcConfig) {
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
