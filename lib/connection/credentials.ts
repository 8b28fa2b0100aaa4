import { createPrivateKey, KeyObject } from "node:crypto";
import { devNull } from "node:os";
import { Annotations, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { checkProps, knownAtSynth } from "../core/check-props";
import { constructError } from "../core/errors";
import { literal } from "../core/literal";
import { isMadeInStack } from "../core/references";
import { withExactKeys } from "../core/values";
import { certificatesIn, httpsUrlProblem, proxyUrlProblem } from "../kube/server";
import { notBlank, oneOf } from "../rules/checks";
import { Authority, authorityOf, ConnectionWiring, ExecSettings } from "./wiring";

/** A program that prints a credential, such as `aws eks get-token`. */
export interface ExecPlugin {
  /** The program: a name on `PATH`, or an absolute path. */
  readonly command: string;
  /** @default - none */
  readonly args?: string[];
  /** Variables to add to its environment. @default - none */
  readonly env?: Record<string, string>;
  /** The version of the protocol that it speaks. @default "client.authentication.k8s.io/v1beta1" */
  readonly apiVersion?: string;
}

/** Give exactly one of `token`, `clientCertificate` with `clientKey`, and `exec`. Any value may be a Terraform token. */
export interface ClusterCredentialsProps {
  /** The API server's URL, with `https://`. A value from Terraform may leave that out, as GKE's `endpoint` does. */
  readonly host: string;
  /** The CA that signed the server's certificate, as PEM. When it changes, derived tokens are reissued. */
  readonly clusterCaCertificate: string;
  /** A bearer token. @default - another kind of credential */
  readonly token?: string;
  /** A client certificate, as PEM. @default - another kind of credential */
  readonly clientCertificate?: string;
  /** The key of `clientCertificate`, as PEM. @default - another kind of credential */
  readonly clientKey?: string;
  /** A plugin that the providers run whenever they need a credential. @default - another kind of credential */
  readonly exec?: ExecPlugin;
  /** An `http://`, `https://` or `socks5://` proxy. @default - the one that `HTTPS_PROXY` names, if any */
  readonly proxyUrl?: string;
  /** The name to expect in the server's certificate. @default - the one in `host` */
  readonly tlsServerName?: string;
}

const EXEC_VERSIONS = ["client.authentication.k8s.io/v1beta1", "client.authentication.k8s.io/v1"];
const NOT_PEM = "Pass its text, not a path. If it is in base64, decode it, as `Fn.base64decode` does";

export function credentialsWiring(scope: Construct, props: ClusterCredentialsProps): ConnectionWiring {
  checkCredentials(scope, props);
  const { token, clientCertificate, clientKey, proxyUrl, tlsServerName } = literal(props);
  const host = Token.isUnresolved(props.host) ? asHttpsUrl(props.host) : literal(props.host);
  const { clusterCaCertificate, caFingerprint } = authority(props.clusterCaCertificate);
  const server = { host, clusterCaCertificate, proxyUrl, tlsServerName };
  const exec = props.exec && execSettings(scope, props.exec);

  return {
    ...server,
    caFingerprint,
    // An empty file, or the providers would mix in the one that KUBE_CONFIG_PATH names.
    providerSettings: { ...server, token, clientCertificate, clientKey, exec, configPath: devNull },
    createsCluster: isMadeInStack(scope, props.host),
  };
}

/** With the scheme in front, a value that turns out empty is an error. The providers would take it for localhost. */
function asHttpsUrl(host: string): string {
  return `https://${Fn.trimprefix(Token.asString(Fn.nonsensitive(host)), "https://")}`;
}

/** Clouds mark a whole kubeconfig as sensitive, but its CA and its address are public. */
function authority(pem: string): Authority {
  if (!Token.isUnresolved(pem)) return authorityOf(certificatesIn(pem));
  const clusterCaCertificate = Token.asString(Fn.nonsensitive(pem));
  return { clusterCaCertificate, caFingerprint: Fn.sha256(Fn.replace(clusterCaCertificate, "/[[:space:]]/", "")) };
}

function execSettings(scope: Construct, plugin: ExecPlugin): ExecSettings {
  const { apiVersion = EXEC_VERSIONS[0], command, args, env } = literal(plugin);
  const hasVariables = env && Object.keys(env).length > 0;
  return { apiVersion, command, args, env: hasVariables ? withExactKeys(scope, "exec_env", env) : undefined };
}

function checkCredentials(scope: Construct, props: ClusterCredentialsProps): void {
  const refuse = (message: string): never => {
    throw constructError(scope, message);
  };
  const certificate = (pem: string): string | undefined =>
    certificatesIn(pem).length > 0 ? undefined : `is not a PEM certificate. ${NOT_PEM}`;
  checkProps(
    scope,
    { ...props, host: props.host ?? undefined, clusterCaCertificate: props.clusterCaCertificate ?? undefined },
    {
      host: httpsUrlProblem,
      clusterCaCertificate: certificate,
      clientCertificate: certificate,
      clientKey: (pem) => (privateKey(pem) ? undefined : `is not a PEM key without a passphrase. ${NOT_PEM}`),
      token: (token) => (/^\S+$/.test(token) ? undefined : "is empty, or holds a space or a line break"),
      proxyUrl: proxyUrlProblem,
      tlsServerName: notBlank,
    },
    ["host", "clusterCaCertificate"],
  );

  if (!props.clientCertificate !== !props.clientKey) refuse("clientCertificate and clientKey go together: give both.");
  const given = (["token", "clientCertificate", "exec"] as const).filter((name) => props[name]);
  if (given.length === 0) refuse("has no credentials. Give token, or clientCertificate and clientKey, or exec.");
  if (given.length > 1) refuse(`has conflicting credentials: ${given.join(" and ")}. Keep only one.`);
  if (props.exec) {
    checkProps(scope, props.exec, { command: notBlank, apiVersion: oneOf(...EXEC_VERSIONS) }, ["command"]);
  }

  const [leaf] = certificatesIn(knownAtSynth(props.clientCertificate) ?? "");
  const key = privateKey(knownAtSynth(props.clientKey) ?? "");
  if (leaf && key && !leaf.checkPrivateKey(key)) refuse("clientKey is not the key of clientCertificate.");

  for (const name of (["token", "clientKey"] as const).filter((secret) => knownAtSynth(props[secret]))) {
    Annotations.of(scope).addWarning(
      `${name} is written into the synthesized JSON. Use exec, another resource's attribute or a sensitive TerraformVariable.`,
    );
  }
}

function privateKey(pem: string): KeyObject | undefined {
  try {
    return createPrivateKey({ key: pem, passphrase: "" });
  } catch {
    return undefined;
  }
}
