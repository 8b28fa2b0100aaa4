import { createHash, X509Certificate } from "node:crypto";
import * as path from "node:path";
import { Annotations, Token } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { within } from "../core/errors";
import { literal } from "../core/literal";
import { certificatesIn, httpsUrlFault } from "../kube/server";
import { parseYamlDocuments, readUserFile, resolveUserPath } from "../core/user-file";
import { ConnectionWiring } from "./wiring";

export interface KubeconfigFileProps {
  /**
   * The kubeconfig file, of at most 1 MiB. It is read at synth for the server and its CA, and again by the providers
   * for the credentials. There is no default, so that nothing reaches your own cluster by accident.
   */
  readonly path: string;
  /** @default - the file's `current-context` */
  readonly context?: string;
}

type Mapping = Record<string, unknown>;

const TLS_SERVER_NAME = "cdktf-kubecreds/tls-server-name";

/** Only public facts are taken from the file: its keys and tokens reach neither the synthesized JSON nor state. */
export function kubeconfigFileWiring(scope: Construct, props: KubeconfigFileProps): ConnectionWiring {
  return within(scope, () => wire(scope, props));
}

/** The `tls-server-name` of the kubeconfig behind a connection, which derived kubeconfigs need too. */
export function tlsServerNameOf(connection: IConstruct): string | undefined {
  return connection.node.tryGetContext(TLS_SERVER_NAME);
}

function wire(scope: Construct, props: KubeconfigFileProps): ConnectionWiring {
  if (!props.path) throw new Error("path is empty. Give the kubeconfig file; there is no default.");
  if (props.context === "") throw new Error("context is empty. Name one, or leave it out to use the current context.");
  if (Token.isUnresolved(props.path) || Token.isUnresolved(props.context)) {
    throw new Error("the kubeconfig is read at synth, so path and context must be plain strings, not tokens.");
  }
  const file = resolveUserPath(props.path);
  const { context, clusterName, cluster } = readContext(file, props.context);
  const where = `cluster "${clusterName}" in ${file}`;

  const host = text(cluster.server);
  const fault = httpsUrlFault(host);
  if (fault) throw new Error(`the server of ${where} ${fault}.`);

  const certificates = readCertificates(cluster, file, where);
  if (text(cluster["insecure-skip-tls-verify"]) === "true") {
    Annotations.of(scope).addWarning(
      `The ${where} skips TLS verification. Kubeconfigs made from this connection never do: ` +
        "give them `clusterCaCertificate`, or put the CA in the file.",
    );
  }
  scope.node.setContext(TLS_SERVER_NAME, text(cluster["tls-server-name"]) || undefined);

  return literal({
    // Naming host and context keeps KUBE_HOST, or a later `kubectl config use-context`, from redirecting the deploy.
    providerSettings: { configPath: file, configContext: context, host },
    host,
    proxyUrl: text(cluster["proxy-url"]) || undefined,
    tlsServerName: text(cluster["tls-server-name"]) || undefined,
    clusterCaCertificate: certificates.join(""),
    caFingerprint: createHash("sha256")
      .update(Buffer.concat(certificates.map(({ raw }) => raw)))
      .digest("hex"),
  });
}

function readContext(file: string, wanted?: string): { context: string; clusterName: string; cluster: Mapping } {
  const documents = parseYamlDocuments(readUserFile(file), file);
  if (documents.length > 1) {
    throw new Error(`${file} holds several YAML documents. Merge them with \`kubectl config view --flatten\`.`);
  }
  const config = mapping(documents[0]);
  const contexts = entries(config, "context", file);
  if (contexts.size === 0) throw new Error(`${file} has no contexts. Check that it is a kubeconfig.`);

  const context = wanted ?? text(config["current-context"]);
  const chosen = contexts.get(context);
  if (!chosen) {
    const problem = context ? `has no context "${context}"` : "has no current-context";
    throw new Error(`${file} ${problem}. Set \`context\` to one of: ${[...contexts.keys()].join(", ")}.`);
  }
  const undefinedEntry = (kind: string): Error =>
    new Error(`context "${context}" in ${file} names the ${kind} "${text(chosen[kind])}", which the file lacks.`);
  const clusterName = text(chosen.cluster);
  const cluster = entries(config, "cluster", file).get(clusterName);
  if (!cluster) throw undefinedEntry("cluster");
  if (chosen.user && !entries(config, "user", file).has(text(chosen.user))) throw undefinedEntry("user");
  return { context, clusterName, cluster };
}

function entries(config: Mapping, kind: "context" | "cluster" | "user", file: string): Map<string, Mapping> {
  const list = config[`${kind}s`];
  const byName = new Map<string, Mapping>();
  for (const entry of Array.isArray(list) ? list.map(mapping) : []) {
    const name = text(entry.name);
    if (byName.has(name)) throw new Error(`${file} has two ${kind}s named "${name}". Remove or rename one.`);
    byName.set(name, mapping(entry[kind]));
  }
  return byName;
}

/** None means that the server has a certificate which the system already trusts. */
function readCertificates(cluster: Mapping, file: string, where: string): X509Certificate[] {
  const data = text(cluster["certificate-authority-data"]);
  const caFile = text(cluster["certificate-authority"]);
  if (!data && !caFile) return [];
  const pem = data ? Buffer.from(data, "base64").toString() : readUserFile(path.resolve(path.dirname(file), caFile));
  const certificates = certificatesIn(pem);
  if (certificates.length > 0) return certificates;
  throw new Error(
    data
      ? `the certificate-authority-data of ${where} is not a PEM certificate in base64.`
      : `the certificate-authority of ${where}, ${caFile}, is not a PEM certificate.`,
  );
}

function mapping(value: unknown): Mapping {
  return typeof value === "object" && value !== null ? (value as Mapping) : {};
}

function text(value: unknown): string {
  return typeof value === "object" ? "" : String(value ?? "");
}
