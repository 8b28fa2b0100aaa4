import { X509Certificate } from "node:crypto";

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

type Fields = Record<string, unknown>;

/** Reads a kubeconfig as OVH issues it. Errors never quote it, since it holds the admin key. */
export function parseAdminKubeconfig(raw: string): AdminKubeconfig {
  const document = parseYaml(raw);
  const context = entry(document, "context", document["current-context"]);
  const cluster = entry(document, "cluster", context.cluster);
  const user = entry(document, "user", context.user);
  const host = cluster.server;
  if (typeof host !== "string" || !host.startsWith("https://") || !URL.canParse(host)) {
    throw unusable("its server is missing or is not an https URL");
  }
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

function parseYaml(raw: string): Fields {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on demand, to keep start-up short
  const { parse } = require("yaml") as typeof import("yaml");
  try {
    // The parser's errors and warnings both quote the text.
    return parse(raw, { logLevel: "error" }) ?? {};
  } catch {
    throw unusable("it is not valid YAML");
  }
}

/** The named entry of a list, or the only one. */
function entry(document: Fields, kind: "context" | "cluster" | "user", name: unknown): Fields {
  const entries = document[`${kind}s`];
  if (!Array.isArray(entries)) return {};
  const found = entries.length === 1 ? entries[0] : entries.find((candidate) => candidate?.name === name);
  return found?.[kind] ?? {};
}

function pemOf(fields: Fields, key: string): string {
  const data = fields[key];
  const pem = typeof data === "string" ? Buffer.from(data, "base64").toString() : "";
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
