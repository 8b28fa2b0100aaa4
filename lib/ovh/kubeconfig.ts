import { X509Certificate } from "node:crypto";
import { type Fields, Kubeconfig, type KubeContext, textOf } from "../kube/kubeconfig";
import { httpsUrlProblem } from "../kube/server";

export interface AdminKubeconfig {
  readonly raw: string;
  /** The API server's URL. */
  readonly host: string;
  /** PEM. */
  readonly clusterCaCertificate: string;
  /** PEM. It differs on every fetch. */
  readonly clientCertificate: string;
  /** PEM. */
  readonly clientKey: string;
  /** SHA-256 of the CA certificate in lower-case hex: the one sign of a rotation. */
  readonly caFingerprint: string;
  readonly caIssuedAt: Date;
  /** When the client certificate expires. */
  readonly expiresAt: Date;
}

/** Reads a kubeconfig as OVH issues it. Errors never quote it, since it holds the admin key. */
export function parseAdminKubeconfig(raw: string): AdminKubeconfig {
  const { cluster, user } = adminContext(raw);
  const host = textOf(cluster.server);
  if (httpsUrlProblem(host)) throw unusable("its server is missing or is not an https URL");
  const ca = certificate(cluster, "certificate-authority-data");
  const client = certificate(user, "client-certificate-data");
  return {
    raw,
    host,
    clusterCaCertificate: ca.pem,
    clientCertificate: client.pem,
    clientKey: pemOf(user, "client-key-data"),
    caFingerprint: ca.parsed.fingerprint256.replaceAll(":", "").toLowerCase(),
    caIssuedAt: new Date(ca.parsed.validFrom),
    expiresAt: new Date(client.parsed.validTo),
  };
}

/** The current context of a kubeconfig from OVH, or else its first. */
export function adminContext(raw: string): KubeContext {
  try {
    const kubeconfig = Kubeconfig.parse(raw, "OVH's reply");
    const [first] = kubeconfig.entries("context").keys();
    return kubeconfig.context(kubeconfig.currentContext || first);
  } catch (error) {
    throw new Error(`The kubeconfig cannot be used: ${(error as Error).message}`);
  }
}

function pemOf(fields: Fields, key: string): string {
  const pem = Buffer.from(textOf(fields[key]), "base64").toString();
  if (!pem.includes("-----BEGIN ")) throw unusable(`its ${key} is missing or is not base64 of PEM`);
  return pem;
}

function certificate(fields: Fields, key: string): { pem: string; parsed: X509Certificate } {
  const pem = pemOf(fields, key);
  try {
    return { pem, parsed: new X509Certificate(pem) };
  } catch {
    throw unusable(`its ${key} is not a certificate`);
  }
}

function unusable(reason: string): Error {
  return new Error(`The kubeconfig cannot be used: ${reason}.`);
}
