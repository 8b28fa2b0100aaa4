import { Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { OvhKubeOidc } from "../bindings/generated/oidc";
import { each, notBlank } from "../rules/checks";
import { issuerUrlProblem, requiredClaimsProblem } from "../rules/cluster";
import { InCluster } from "./cluster-interface";
import { checkProps } from "../core/check-props";
import { partArguments, refuseSecond, restoredAfterWipe } from "./private/cluster-part";
import { ResourceOptions } from "./resource-options";

export interface OidcOptions extends ResourceOptions {
  /** The issuer's `https://` URL. */
  readonly issuerUrl: string;
  /** The audience that tokens must have. */
  readonly clientId: string;
  /** The claim that names the user. @default "sub" */
  readonly usernameClaim?: string;
  /** Put before user names. @default - Kubernetes' own rule */
  readonly usernamePrefix?: string;
  /** The claims that list the user's groups. @default - none */
  readonly groupsClaim?: string[];
  /** Put before group names. @default - none */
  readonly groupsPrefix?: string;
  /** Claims that tokens must have, as `key=value`. @default - none */
  readonly requiredClaim?: string[];
  /** The accepted algorithms. @default ["RS256"] */
  readonly signingAlgorithms?: string[];
  /** The issuer's CA, as PEM or as base64 of PEM. @default - the public CAs */
  readonly caContent?: string;
}

export interface OidcProps extends OidcOptions, InCluster {}

/** Makes the cluster's API server accept an OpenID Connect issuer's tokens. */
export class Oidc extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeOidc;
  /** What Terraform calls it. */
  public readonly address: string;

  constructor(scope: Construct, id: string, props: OidcProps) {
    super(scope, id);
    const lists = {
      groupsClaim: each(notBlank),
      requiredClaim: requiredClaimsProblem,
      signingAlgorithms: each(notBlank),
    };
    checkProps(this, props, { issuerUrl: issuerUrlProblem, clientId: notBlank, ...lists }, ["issuerUrl", "clientId"]);
    const given = partArguments(this, props);
    refuseSecond(this, props.cluster, "ovhkube_oidc");
    const resource = new OvhKubeOidc(this, "Default", {
      ...given,
      oidcUsernameClaim: given.usernameClaim,
      oidcUsernamePrefix: given.usernamePrefix,
      oidcGroupsClaim: given.groupsClaim,
      oidcGroupsPrefix: given.groupsPrefix,
      oidcRequiredClaim: given.requiredClaim,
      oidcSigningAlgs: given.signingAlgorithms,
      oidcCaContent: props.caContent && asBase64(props.caContent),
    });
    this.resource = restoredAfterWipe("setting", resource, props);
    this.address = resource.address;
  }
}

// A "-" never occurs in base64, and always in PEM.
function asBase64(ca: string): string {
  if (Token.isUnresolved(ca)) return Token.asString(Fn.conditional(Fn.strcontains(ca, "-"), Fn.base64encode(ca), ca));
  return ca.includes("-") ? Buffer.from(ca).toString("base64") : ca;
}
