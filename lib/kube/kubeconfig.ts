import type { X509Certificate } from "node:crypto";
import * as paths from "node:path";
import { isMapping } from "../rules/mapping";
import { parseYamlDocuments, readUserFile } from "../core/user-file";
import type { ApiServer } from "./client";
import { certificatesIn, httpsUrlProblem } from "./server";

/** The settings of a cluster, a user or a context, under the names that the file gives them. */
export type Fields = Record<string, unknown>;

export type EntryKind = "cluster" | "user" | "context";

/** One context, with the cluster and the user that it names. Values may be Terraform's tokens. */
export interface KubeContext {
  readonly name: string;
  readonly namespace?: string;
  readonly clusterName: string;
  readonly cluster: Fields;
  /** Empty when the context names no user. */
  readonly userName: string;
  readonly user: Fields;
}

/** A kubeconfig of any shape. Errors name its source and never quote it, since it holds keys. */
export class Kubeconfig {
  static read(file: string, maxBytes?: number): Kubeconfig {
    return Kubeconfig.parse(readUserFile(file, maxBytes), file, paths.dirname(paths.resolve(file)));
  }

  /** `folder` is where relative paths start. Without it, a kubeconfig that refers to other files is refused. */
  static parse(text: string, source: string, folder?: string): Kubeconfig {
    const [document = {}, ...others] = parseYamlDocuments(text, source);
    if (others.length > 0) {
      throw new Error(`${source} holds several YAML documents. Merge them with \`kubectl config view --flatten\`.`);
    }
    const fault = faultOf(document);
    if (fault)
      throw new Error(`${source} is not a kubeconfig, and was left as it is: ${fault}. Repair it, or move it away.`);
    return new Kubeconfig(document as Fields, source, folder);
  }

  private constructor(
    readonly document: Fields,
    readonly source: string,
    readonly folder?: string,
  ) {}

  get currentContext(): string {
    return textOf(this.document["current-context"]);
  }

  entries(kind: EntryKind): Map<string, Fields> {
    const byName = new Map<string, Fields>();
    for (const entry of (this.document[`${kind}s`] ?? []) as Fields[]) {
      const name = textOf(entry.name);
      if (byName.has(name)) throw new Error(`${this.source} has two ${kind}s named "${name}". Remove or rename one.`);
      byName.set(name, fieldsOf(entry[kind]));
    }
    return byName;
  }

  /** `option` is what the caller's own user sets to choose a context. */
  context(name: string = this.currentContext, option: string = "`context`"): KubeContext {
    const contexts = this.entries("context");
    if (contexts.size === 0) throw new Error(`${this.source} has no contexts. Check that it is a kubeconfig.`);
    const context = contexts.get(name);
    if (!context) {
      const problem = name ? `has no context "${name}"` : "has no current-context";
      throw new Error(`${this.source} ${problem}. Set ${option} to one of: ${[...contexts.keys()].join(", ")}.`);
    }
    const named = (kind: EntryKind): Fields => {
      const wanted = textOf(context[kind]);
      const entry = this.entries(kind).get(wanted);
      if (entry) return entry;
      throw new Error(`context "${name}" in ${this.source} names the ${kind} "${wanted}", which the file lacks.`);
    };
    return {
      name,
      namespace: textOf(context.namespace) || undefined,
      clusterName: textOf(context.cluster),
      cluster: named("cluster"),
      userName: textOf(context.user),
      user: context.user ? named("user") : {},
    };
  }

  /** How to reach a context's cluster. No certificates means that the system already trusts the server. */
  server({ cluster, clusterName }: KubeContext): ApiServer & { readonly certificates: X509Certificate[] } {
    const where = `cluster "${clusterName}" in ${this.source}`;
    const host = textOf(cluster.server);
    const fault = httpsUrlProblem(host);
    if (fault) throw new Error(`the server of ${where} ${fault}.`);
    const pem = this.content(cluster, "certificate-authority");
    const certificates = certificatesIn(pem ?? "");
    if (pem !== undefined && certificates.length === 0) {
      throw new Error(
        cluster["certificate-authority-data"]
          ? `the certificate-authority-data of ${where} is not a PEM certificate in base64.`
          : `the certificate-authority of ${where}, ${cluster["certificate-authority"]}, is not a PEM certificate.`,
      );
    }
    return {
      host,
      certificates,
      clusterCaCertificate: certificates.join(""),
      tlsServerName: textOf(cluster["tls-server-name"]) || undefined,
      proxyUrl: textOf(cluster["proxy-url"]) || undefined,
      insecure: textOf(cluster["insecure-skip-tls-verify"]) === "true",
    };
  }

  /** What `<key>-data` holds in base64, or else the file that `<key>` names. */
  content(fields: Fields, key: string): string | undefined {
    const data = textOf(fields[`${key}-data`]);
    if (data) return Buffer.from(data, "base64").toString();
    const file = textOf(fields[key]);
    if (!file) return undefined;
    if (this.folder === undefined) throw new Error(`${this.source} must hold its ${key}, but names a file for it.`);
    return readUserFile(paths.resolve(this.folder, file));
  }
}

/** A self-contained kubeconfig with one context, as plain data. */
export function kubeconfigDocument({ name, namespace, clusterName, cluster, userName, user }: KubeContext): Fields {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: clusterName, cluster }],
    users: [{ name: userName, user }],
    contexts: [{ name, context: { cluster: clusterName, user: userName, namespace } }],
    "current-context": name,
  };
}

function faultOf(document: unknown): string | undefined {
  if (!isMapping(document)) return "it holds no keys and values";
  if ((document.kind || "Config") !== "Config") return 'its kind is not "Config"';
  const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isMapping);
  const damaged = ["clusters", "users", "contexts"].find((key) => !isList(document[key] ?? []));
  return damaged && `its ${damaged} are not a list of entries`;
}

export function fieldsOf(value: unknown): Fields {
  return isMapping(value) ? value : {};
}

export function textOf(value: unknown): string {
  return typeof value === "object" ? "" : String(value ?? "");
}
