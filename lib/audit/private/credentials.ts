import { X509Certificate } from "node:crypto";
import type { Content, Fields, KubeObject } from "../model";
import { at, digestOf, listOf } from "../fields";

const CLAIM = "kubernetes.io/serviceaccount/";
/** Kubelets' certificates have signers of their own, which only ever name a node. */
const CLIENT_SIGNERS = ["kubernetes.io/kube-apiserver-client", "kubernetes.io/legacy-unknown"];

/** What a Secret lets its reader sign in as, if anything. */
export function secretContent(secret: KubeObject): Content | undefined {
  const { name, namespace } = secret.metadata;
  const value = (key: string): string =>
    String(at(secret, "stringData")[key] ?? Buffer.from(String(at(secret, "data")[key] ?? ""), "base64"));

  if (secret.type === "bootstrap.kubernetes.io/token" && namespace === "kube-system") {
    const [groups, expires] = [value("auth-extra-groups"), value("expiration")];
    const canSignIn = value("usage-bootstrap-authentication") === "true";
    return canSignIn ? { bootstrapToken: digestOf(value("token-secret")), groups, expires } : undefined;
  }
  const token = value("token");
  const claims = claimsOf(token);
  const isItsHome = claims[`${CLAIM}secret.name`] === name && claims[`${CLAIM}namespace`] === namespace;
  const accounts = [accountNamedBy(secret), isItsHome && claims[`${CLAIM}service-account.name`]].filter(
    (account) => typeof account === "string",
  );
  return accounts.length > 0 ? { tokenOf: [...new Set(accounts)], tokenDigest: token && digestOf(token) } : undefined;
}

/** The account for which a Secret asks the cluster for a token. */
export function accountNamedBy({ type, metadata }: KubeObject): string | undefined {
  const asks = type === "kubernetes.io/service-account-token";
  return asks ? metadata.annotations?.["kubernetes.io/service-account.name"] : undefined;
}

function claimsOf(token: string): Fields {
  const payload = token.split(".")[1];
  try {
    return payload ? at(JSON.parse(Buffer.from(payload, "base64url").toString())) : {};
  } catch {
    return {};
  }
}

/** The client certificate that a request was granted, if any. */
export function certificateContent(request: KubeObject): Content | undefined {
  const { conditions, certificate } = at(request, "status");
  const outcomes = listOf(conditions).map(({ type }) => type);
  const isGranted = outcomes.includes("Approved") && !outcomes.includes("Failed");
  if (!isGranted || !CLIENT_SIGNERS.includes(String(at(request, "spec").signerName))) return undefined;
  return { requestDigest: digestOf(at(request, "spec").request ?? ""), ...issuedTo(certificate) };
}

function issuedTo(certificate: unknown): Fields {
  try {
    const { subject, validTo } = new X509Certificate(Buffer.from(String(certificate), "base64"));
    return { issuedTo: subject.split("\n"), expires: new Date(validTo).toISOString() };
  } catch {
    return {};
  }
}
