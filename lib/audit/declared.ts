import { parseAllDocuments } from "yaml";
import { isMapping } from "../core/mapping";
import { entryOf } from "./entries";
import { familyOf, IP_RESTRICTIONS, kindNamed, OIDC } from "./kinds";
import type { Entry, Expectation, Fields, KubeObject } from "./model";
import { accountNamedBy } from "./private/credentials";
import { at } from "./private/fields";
import { typedObject } from "./private/typed-resources";

/** A managed resource in Terraform's state. */
export interface Resource {
  readonly type: string;
  readonly attributes: Fields;
}

/** The objects that a resource in state stands for. A Helm release's come from its chart instead. */
export function objectsOf({ type, attributes }: Resource): KubeObject[] {
  if (type === "kubernetes_manifest") return placed([at(attributes, "manifest", "value")], "default");
  if (type === "kubectl_manifest") {
    return manifestsIn(String(attributes.yaml_body), "default", attributes.override_namespace);
  }
  return placed([typedObject(type, attributes)], "default");
}

/** Reads YAML as Kubernetes does: `yes` is true, a date is text, and the last of two equal keys counts. */
export function manifestsIn(yaml: string, namespace: string, override?: unknown): KubeObject[] {
  const options = { schema: "yaml-1.1", customTags: withoutTimestamps, uniqueKeys: false, logLevel: "silent" } as const;
  const documents = parseAllDocuments(yaml, options).map((document): unknown => document.toJS());
  return placed(documents, namespace, override);
}

function withoutTimestamps<T>(tags: T[]): T[] {
  return tags.filter((tag) => at(tag).tag !== "tag:yaml.org,2002:timestamp");
}

function placed(documents: unknown[], namespace: string, override?: unknown): KubeObject[] {
  return documents.filter(isMapping).flatMap((document) => {
    if (Array.isArray(document.items)) return placed(document.items, namespace, override);
    const kind = kindNamed(String(document.kind));
    // A custom resource may share its kind's name with a built-in one.
    const group = document.apiVersion && /^(.*)\//.exec(String(document.apiVersion))?.[1];
    if (!kind || kind.family === "setting" || (document.apiVersion && (group ?? "") !== kind.group)) return [];
    const metadata = at(document, "metadata");
    const home = kind.isNamespaced ? override || metadata.namespace || namespace : undefined;
    return [{ ...document, metadata: { ...metadata, namespace: home } } as KubeObject];
  });
}

/** What a stack's own resources declare. A deploy puts back whatever of it is missing. */
export function declaredBy(stack: string, address: string, objects: KubeObject[]): Expectation[] {
  return objects.flatMap((object) => {
    const found = entryOf(object);
    const entry = found?.content.tokenOf ? askedFor(found, object) : found;
    if (!entry) return [];
    const isRequired =
      ["role", "binding", "admission"].includes(familyOf(entry) ?? "") || [OIDC, IP_RESTRICTIONS].includes(entry.kind);
    return { ...entry, status: "declared", source: `stack ${stack}, ${address}`, stack, isRequired };
  });
}

/** A refresh copies a Secret's data into state, and so a token that someone has put there. Only its own one counts. */
function askedFor(entry: Entry, secret: KubeObject): Entry | undefined {
  const account = accountNamedBy(secret);
  return account === undefined ? undefined : { ...entry, content: { ...entry.content, tokenOf: [account] } };
}

/** What a release's chart makes. It can depend on what the cluster served at the time, so only guards are required. */
export function declaredByChart(stack: string, address: string, objects: KubeObject[]): Expectation[] {
  return objects.flatMap((manifest) => {
    const isHook = manifest.metadata.annotations?.["helm.sh/hook"] !== undefined;
    const isRequired = familyOf(manifest) === "admission" && !isHook;
    return declaredBy(stack, address, [manifest]).map((expected) => ({
      ...expected,
      stack: undefined,
      manifest,
      isRequired,
    }));
  });
}
