import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import type { ServiceAccountV1 } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import { Fn, ITerraformDependable, Postcondition, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { checkConnection, IClusterConnection } from "../connection/connection";
import { constructError } from "../core/errors";
import { listAccount } from "../core/inventory";
import { literal } from "../core/literal";
import { addressOf, resolved } from "../core/references";
import { addReplaceTrigger, replaceOnChange } from "../core/replace-on-change";
import { secretValue } from "../core/values";
import { dnsLabelProblem, shortNameProblem } from "../kube/names";
import { place } from "./placement";
import { expiringToken } from "./private/expiring-token";
import { nameFromPath } from "./private/names";
import { checkText } from "../core/check-props";
import { leaveToOthers, SHARED_ACCOUNT_FIELDS } from "./shared-fields";

/** How a token is issued and replaced. */
export interface TokenOptions {
  /**
   * Whether a rotation, or any other change of the cluster's CA, replaces the account. That revokes all its tokens,
   * including those that a holder requested and those of pods that run as it.
   * @default true
   */
  readonly reissueOnRotation?: boolean;
  /**
   * Makes the token expire, after 600 seconds or more. Only an apply can renew it, so schedule one.
   * @default - the token lasts until it is revoked
   */
  readonly tokenLifetimeSeconds?: number;
  /**
   * Any apply renews an expiring token that is this old. The previous token works until it expires.
   * @default - half of `tokenLifetimeSeconds`
   */
  readonly renewAfterSeconds?: number;
  /**
   * How long to wait for the cluster's token controller to fill the Secret.
   * @default 60
   */
  readonly tokenTimeoutSeconds?: number;
}

export interface ServiceAccountTokenProps extends TokenOptions {
  /** The cluster that gets the account. */
  readonly connection: IClusterConnection;
  /** The account's namespace. It must exist, or be made by this stack. */
  readonly namespace: string;
  /**
   * The account's name.
   * @default - the construct's path below its stack, in lower case with hyphens
   */
  readonly name?: string;
  /**
   * What must be there first, such as a Helm release that creates the namespace.
   * @default - only the namespace, if this stack declares it
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** A service account and a token for it, usable in the apply that creates them. It grants nothing by itself. */
export class ServiceAccountToken extends Construct {
  public readonly serviceAccount: ServiceAccountV1;
  /** Holds the token or, for one that expires, is what the token is bound to. */
  public readonly secret: SecretV1;
  /** The account's name. A resource that uses it comes after the account. */
  public readonly name: string;
  /** The account's namespace. */
  public readonly namespace: string;
  /** The bearer token. It is stored in state, and outputs that use it are sensitive. */
  public readonly token: string;
  /** The cluster's CA certificate, as PEM. */
  public readonly clusterCaCertificate: string;
  /** With `tokenLifetimeSeconds`, when the token expires, as an RFC 3339 time. */
  public readonly expiresAt?: string;

  constructor(scope: Construct, id: string, props: ServiceAccountTokenProps) {
    super(scope, id);
    const { connection, tokenLifetimeSeconds: lifetimeSeconds, renewAfterSeconds, tokenTimeoutSeconds = 60 } = props;
    checkConnection(this, "connection", connection);
    const name = checkText(this, "name", props.name ?? nameFromPath(this), shortNameProblem);
    if (name === "default") throw constructError(this, 'the account "default" always exists. Set another `name`.');
    if (renewAfterSeconds !== undefined && lifetimeSeconds === undefined) {
      throw constructError(this, "renewAfterSeconds is for tokens that expire. Set tokenLifetimeSeconds too.");
    }
    if (!Token.isUnresolved(tokenTimeoutSeconds) && !(tokenTimeoutSeconds > 0)) {
      throw constructError(this, `tokenTimeoutSeconds must be above 0, but is ${tokenTimeoutSeconds}.`);
    }

    const provider = connection.kubernetes;
    const metadata = { name, namespace: checkText(this, "namespace", props.namespace, dnsLabelProblem) };
    const account = new prebuilt.ServiceAccountV1(this, "Default", { provider, metadata, dependsOn: props.dependsOn });
    this.serviceAccount = place(this, account);
    leaveToOthers(account, SHARED_ACCOUNT_FIELDS);
    if (props.reissueOnRotation !== false) replaceOnRotation(this, account, connection);
    this.name = account.metadata.name;
    this.namespace = props.namespace;

    const expires = lifetimeSeconds !== undefined;
    const issuedFor = [account.metadata.uid, ...(props.reissueOnRotation === false ? [] : [connection.caFingerprint])];
    // Below the account and called Default, the Secret shares the construct's Terraform name.
    this.secret = new prebuilt.SecretV1(account, "Default", {
      provider,
      type: expires ? "Opaque" : "kubernetes.io/service-account-token",
      metadata: {
        generateName: secretNamePrefix(name, issuedFor),
        namespace: this.namespace,
        annotations: expires ? undefined : { "kubernetes.io/service-account.name": this.name },
      },
      waitForServiceAccountToken: true,
      timeouts: { create: `${tokenTimeoutSeconds}s` },
    });
    if (!expires) this.secret.lifecycle = { postcondition: [tokenArrived(this, tokenTimeoutSeconds)] };

    const stored = (key: string): string => Token.asString(Fn.lookup(this.secret.data, key));
    const { token, expiresAt } = expires
      ? expiringToken(this, { account: metadata, boundSecret: this.secret, lifetimeSeconds, renewAfterSeconds })
      : { token: stored("token"), expiresAt: undefined };
    this.token = secretValue(this, "token", token);
    this.expiresAt = expiresAt;
    listAccount(this, connection, props.reissueOnRotation);
    this.clusterCaCertificate =
      connection.clusterCaCertificate || (expires ? "" : Token.asString(Fn.nonsensitive(stored("ca.crt"))));
  }

  /** Taint this Terraform address, or pass it to `-replace`, to revoke every token of the account and issue one. */
  public get address(): string {
    return addressOf(this.serviceAccount);
  }
}

/**
 * A Secret made again under its old name gets the very same token, so the server picks a fresh ending each time.
 * The prefix records what the token was issued for. Whenever that is out of date, any later plan replaces the Secret.
 */
function secretNamePrefix(accountName: string, issuedFor: string[]): string {
  const stem = Token.isUnresolved(accountName) ? "" : `${accountName.replaceAll(".", "-").slice(0, 40)}-`;
  return `${stem}token-${Fn.substr(Fn.sha256(Fn.join("/", issuedFor)), 0, 8)}-`;
}

/**
 * When its wait runs out, the Kubernetes provider blames a "client rate limiter". This gives the real cause.
 * Before 3.2.1 the provider also stores an empty identity for the Secret, and then refuses to refresh it.
 */
function tokenArrived(scope: Construct, timeoutSeconds: number): Postcondition {
  return {
    condition: '${can(self.data["token"])}',
    errorMessage: literal(
      `${scope.node.path}: the Secret got no token. If the wait of ${timeoutSeconds} seconds ran out, check that ` +
        "kube-controller-manager runs its serviceaccount-token controller, raise tokenTimeoutSeconds, or set " +
        'tokenLifetimeSeconds, which needs no controller. If the next run fails with "Unexpected Identity Change", ' +
        "deploy once with TF_CLI_ARGS_apply=-refresh=false.",
    ),
  };
}

const OVH_FINGERPRINT = /^\$\{(ovhkube_connection\.[\w-]+\.ca_fingerprint)\}$/;

/** A token from `kubectl create token` is bound to nothing but its account's UID, so a new CA replaces the account. */
function replaceOnRotation(scope: Construct, account: TerraformResource, connection: IClusterConnection): void {
  replaceOnChange(scope, "issued-under", connection.caFingerprint, [account]);

  // The first apply after an upgrade from 0.1.0 has no record to compare with, and may itself rotate.
  const fingerprint = resolved(scope, connection.caFingerprint);
  const reference = OVH_FINGERPRINT.exec(fingerprint)?.[1];
  if (reference) addReplaceTrigger(account, reference);
}
