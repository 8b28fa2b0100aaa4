import { ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { checkConnection, IClusterConnection } from "../connection/connection";
import { constructError } from "../core/errors";
import { listAccess } from "../core/inventory";
import { literal } from "../core/literal";
import { dnsLabelProblem, shortNameProblem } from "../kube/names";
import { EndpointOptions, resolveEndpoint } from "./endpoint";
import { oidcLogin, OidcSubjects, oidcSubjects } from "./oidc";
import { renderKubeconfig, uniqueContextName, warnOfSameContext } from "./kubeconfig";
import { Grants, BindingSubject } from "./private/grants";
import { nameFromPath } from "./private/names";
import { checkText } from "../core/check-props";
import { policyRules } from "./private/policy-rules";
import { secretValue } from "../core/values";
import { ServiceAccountToken, TokenOptions } from "./service-account-token";
import { warnOfExposedTokens, Holder, noteAccount } from "./token-exposure";

const BUILT_IN_ROLES = ["view", "edit", "admin", "cluster-admin"] as const;

/** The roles that every cluster has. `view` cannot read Secrets; the others can. */
export type BuiltInRole = (typeof BUILT_IN_ROLES)[number];

/** Who holds the access, and how they reach the cluster. */
export interface AccessOptions extends TokenOptions, EndpointOptions {
  /** The cluster to give access to. */
  readonly connection: IClusterConnection;
  /**
   * Names the service account, its roles and its bindings.
   * @default - the construct's path below its stack, in lower case with hyphens
   */
  readonly name?: string;
  /**
   * Where the service account lives. Whoever can read Secrets there can use its token.
   * @default - the namespace granted if there is just one, and otherwise `kube-system`
   */
  readonly serviceAccountNamespace?: string;
  /**
   * What must be there first, such as a Helm release that creates a namespace.
   * @default - only the namespaces that this stack declares
   */
  readonly dependsOn?: ITerraformDependable[];
}

export interface ClusterAccessProps extends AccessOptions {
  /**
   * The one namespace in which the rights hold.
   * @default - set exactly one of `namespace`, `namespaces` and `clusterWide`
   */
  readonly namespace?: string;
  /**
   * Several namespaces. The kubeconfig starts in the first.
   * @default - see `namespace`
   */
  readonly namespaces?: string[];
  /**
   * Whether the rights hold in every namespace, and for what is in none.
   * @default false
   */
  readonly clusterWide?: boolean;
  /**
   * A built-in role to grant.
   * @default - only what `clusterRole`, `allow` and `allowRead` grant
   */
  readonly role?: BuiltInRole;
  /**
   * The name of any other ClusterRole to grant.
   * @default - none
   */
  readonly clusterRole?: string;
  /**
   * Grants the rights to people who sign in through OIDC. Then there is no account, and the kubeconfig holds no token.
   * @default - a new service account gets the rights
   */
  readonly oidc?: OidcSubjects;
  /**
   * Names the kubeconfig's context, cluster and user.
   * @default - `name`
   */
  readonly contextName?: string;
  /**
   * Adds the server's address to those names, as in `ci@abc123.c1.gra.k8s.ovh.net`, so that kubeconfigs for several
   * clusters can be merged.
   * @default false
   */
  readonly uniqueContext?: boolean;
}

export interface AllowOptions {
  /**
   * Limits the rule to the objects of these names.
   * @default - every object
   */
  readonly names?: string[];
}

/** Limited rights in a cluster, and a kubeconfig that has them: what to hand out instead of the admin kubeconfig. */
export class ClusterAccess extends Construct {
  /** A complete kubeconfig, as YAML. If it holds a token, outputs that use it are sensitive. */
  public readonly kubeconfig: string;

  /** @internal */
  public readonly _holder: Holder;

  private readonly account?: ServiceAccountToken;
  private readonly grants: Grants;
  private readonly clusterWide: boolean;

  constructor(scope: Construct, id: string, props: ClusterAccessProps) {
    super(scope, id);
    const { connection, oidc, role, clusterRole, dependsOn } = props;
    checkConnection(this, "connection", connection);
    const name = checkText(this, "name", props.name ?? nameFromPath(this), shortNameProblem);
    const namespaces = grantedNamespaces(this, props);
    const endpoint = resolveEndpoint(this, connection, props);
    const context = literal(props.contextName) || name;
    if (!props.contextName && !props.uniqueContext) warnOfSameContext(this, connection, context);
    const content = {
      endpoint,
      name: props.uniqueContext ? uniqueContextName(context, endpoint.server) : context,
      namespace: namespaces?.[0],
    };
    this.clusterWide = !namespaces;

    let subjects: BindingSubject[];
    if (oidc) {
      refuseTokenOptions(this, props);
      subjects = oidcSubjects(this, oidc);
      this.kubeconfig = renderKubeconfig(this, { ...content, user: oidcLogin(this, oidc) });
    } else {
      const home = props.serviceAccountNamespace ?? (namespaces?.length === 1 ? namespaces[0] : "kube-system");
      const namespace = checkText(this, "serviceAccountNamespace", home, dnsLabelProblem);
      this.account = new ServiceAccountToken(this, "Default", { ...props, name, namespace });
      subjects = [{ kind: "ServiceAccount", name: this.account.name, namespace }];
      const user = { token: this.account.token };
      this.kubeconfig = secretValue(this, "kubeconfig", renderKubeconfig(this, { ...content, user }));
    }

    this.grants = new Grants(this, {
      provider: connection.kubernetes,
      name: `kubecreds:${name}`,
      subjects,
      namespaces,
      dependsOn,
      credential: this.account?.secret,
    });
    if (role !== undefined) this.grants.bindClusterRole("role", checkRole(this, role));
    if (clusterRole) this.grants.bindClusterRole("cluster-role", clusterRole);
    this._holder = { owner: this, connection, rights: this.grants };
    warnOfExposedTokens(this._holder);
    if (this.account) noteAccount(this._holder, this.account);
    listAccess(this, connection, this.account);
    this.node.addValidation({
      validate: () => (this.grants.isEmpty ? ["grants nothing. Set `role`, or call `allowRead` or `allow`."] : []),
    });
  }

  /** The service account, with its `token`, `secret` and `expiresAt`. OIDC access has none. */
  public get serviceAccountToken(): ServiceAccountToken {
    if (this.account) return this.account;
    throw constructError(this, "OIDC access has no token. To revoke it, remove the user or group from `oidc`.");
  }

  /** Taint this Terraform address, or pass it to `-replace`, to revoke this kubeconfig alone and issue another. */
  public get address(): string {
    return this.serviceAccountToken.address;
  }

  /** Grants `get`, `list` and `watch` on resources, written as for `allow`. */
  public allowRead(...resources: string[]): this {
    return this.allow(["get", "list", "watch"], resources);
  }

  /**
   * Grants verbs on resources, written as kubectl does: `pods`, `pods/log`, `deployments`,
   * `certificates.cert-manager.io`, `*.cert-manager.io`, `*`, or a path such as `/metrics`.
   */
  public allow(verbs: string | string[], resources: string | string[], options: AllowOptions = {}): this {
    const { names } = options;
    const request = { verbs: [verbs].flat(), resources: [resources].flat(), names, clusterWide: this.clusterWide };
    this.grants.addRules(policyRules(this, request));
    return this;
  }
}

function grantedNamespaces(scope: Construct, props: ClusterAccessProps): string[] | undefined {
  const { namespace, namespaces, clusterWide } = props;
  if ([namespace !== undefined, namespaces !== undefined, clusterWide === true].filter(Boolean).length !== 1) {
    throw constructError(scope, "set exactly one of `namespace`, `namespaces` and `clusterWide: true`.");
  }
  if (namespace !== undefined) return [checkText(scope, "namespace", namespace, dnsLabelProblem)];
  if (namespaces && (namespaces.length === 0 || Token.isUnresolved(namespaces))) {
    throw constructError(scope, "namespaces must be a plain array with at least one item. Its items may be tokens.");
  }
  return namespaces && [...new Set(namespaces)].map((item) => checkText(scope, "namespace", item, dnsLabelProblem));
}

function checkRole(scope: Construct, role: BuiltInRole): BuiltInRole {
  if (BUILT_IN_ROLES.includes(role)) return role;
  throw constructError(
    scope,
    `role ${JSON.stringify(role)} is not built in. Use one of ${BUILT_IN_ROLES.join(", ")}, or set \`clusterRole\`.`,
  );
}

function refuseTokenOptions(scope: Construct, props: ClusterAccessProps): void {
  const options = [
    "reissueOnRotation",
    "tokenLifetimeSeconds",
    "renewAfterSeconds",
    "tokenTimeoutSeconds",
    "serviceAccountNamespace",
  ] as const;
  const given = options.find((option) => props[option] !== undefined);
  if (given) throw constructError(scope, `${given} does not go with \`oidc\`, which issues no token. Remove it.`);
}
