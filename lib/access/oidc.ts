import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { checkText } from "../core/check-props";
import { constructError } from "../core/errors";
import { literal } from "../core/literal";
import { httpsUrlProblem } from "../kube/server";
import { BindingSubject } from "./private/grants";
import { RBAC_GROUP } from "../kube/names";

/** People who sign in through the identity provider that the cluster already trusts. */
export interface OidcSubjects {
  /** The issuer, as the cluster's OIDC settings give it. */
  readonly issuerUrl: string;
  /** The client that kubectl signs in with. It must be a public one, as the kubeconfig holds no secret. */
  readonly clientId: string;
  /**
   * User names as the API server sees them, so with any `usernamePrefix`.
   * @default - none
   */
  readonly users?: string[];
  /**
   * Group names as the API server sees them, so with any `groupsPrefix`.
   * @default - none
   */
  readonly groups?: string[];
  /**
   * Scopes to ask for besides `openid`, such as `email` and `groups`.
   * @default - none
   */
  readonly extraScopes?: string[];
}

export function oidcSubjects(scope: IConstruct, { users = [], groups = [] }: OidcSubjects): BindingSubject[] {
  if (Token.isUnresolved(users) || Token.isUnresolved(groups)) {
    throw constructError(scope, "oidc.users and oidc.groups must be plain arrays. Their items may be tokens.");
  }
  if (users.length + groups.length === 0) throw constructError(scope, "oidc names nobody. Give users or groups.");
  const subject = (kind: BindingSubject["kind"], name: string): BindingSubject => {
    if (!name || name.startsWith("system:")) {
      throw constructError(
        scope,
        `${JSON.stringify(name)} cannot be an OIDC ${kind.toLowerCase()}: it is empty or Kubernetes' own.`,
      );
    }
    // Without the empty namespace, the Kubernetes provider would send "default".
    return { kind, apiGroup: RBAC_GROUP, name: literal(name), namespace: "" };
  };
  return [...users.map((name) => subject("User", name)), ...groups.map((name) => subject("Group", name))];
}

/** A kubeconfig's `user` entry that signs in through the kubelogin plugin. */
export function oidcLogin(scope: IConstruct, { issuerUrl, clientId, extraScopes = [] }: OidcSubjects): object {
  checkText(scope, "oidc.issuerUrl", issuerUrl, httpsUrlProblem);
  if (!clientId) throw constructError(scope, "oidc.clientId is empty. Give the client that the cluster accepts.");
  const flags = [
    `--oidc-issuer-url=${issuerUrl}`,
    `--oidc-client-id=${clientId}`,
    ...extraScopes.map((extraScope) => `--oidc-extra-scope=${extraScope}`),
  ];
  return {
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      command: "kubectl",
      args: ["oidc-login", "get-token", ...literal(flags)],
      interactiveMode: "IfAvailable",
    },
  };
}
