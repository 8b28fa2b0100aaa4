import { parseAllDocuments, type SchemaOptions } from "yaml";
import { isMapping } from "../rules/mapping";
import { declaredObjects, MANIFESTS_TYPE } from "../kube/manifests-state";
import { entryOf } from "./entries";
import { familyOf, IP_RESTRICTIONS, KINDS, OIDC } from "./kinds";
import type { Entry, Expectation, Fields, KubeObject } from "./model";
import { accountNamedBy } from "./private/credentials";
import { at, listOf } from "./fields";
import { typedObject } from "./private/typed-resources";
import { withPod } from "./private/workloads";

const AUDITED_KINDS = new Map(KINDS.map((kind) => [kind.kind, kind]));

/**
 * YAML as Kubernetes reads it: `yes` is true, while a date and `02:30` are text. Nothing that an audit compares is a
 * fraction, so `.` and `e5` stay text too.
 */
export const KUBERNETES_YAML: SchemaOptions = {
  schema: "yaml-1.1",
  customTags: (tags) =>
    tags.filter((tag) => at(tag).format !== "TIME" && !/:(timestamp|float)$/.test(`${at(tag).tag}`)),
};

/** A managed resource in Terraform's state. */
export interface Resource {
  readonly type: string;
  readonly attributes: Fields;
}

/** The objects that a resource in state stands for. A Helm release's come from its chart instead. */
export function objectsOf({ type, attributes }: Resource): KubeObject[] {
  if (type === MANIFESTS_TYPE) return placed(declaredObjects(attributes), "default");
  if (isEarlierManifests({ type, attributes })) {
    const texts = listOf<string>(attributes.values).flatMap((json) => Object.values(at(JSON.parse(json), "objects")));
    const objects = texts.map((text): unknown => JSON.parse(String(text)));
    return placed(objects, String(attributes.namespace));
  }
  if (type === "kubernetes_manifest") return placed([at(attributes, "manifest", "value")], "default");
  if (type === "kubectl_manifest") {
    return manifestsIn(String(attributes.yaml_body), "default", attributes.override_namespace);
  }
  return placed([typedObject(type, attributes)], "default");
}

/** `Manifests` was a Helm release in 0.2.0. Synth no longer writes its chart, but its values hold the objects. */
export function isEarlierManifests({ type, attributes }: Resource): boolean {
  return type === "helm_release" && String(attributes.chart).startsWith("./kubecreds-charts/");
}

/** Splits YAML as kubectl does. */
export function splitDocuments(yaml: string): string[] {
  return yaml.split(/^---(?=\s|$)/m).filter((text) => text.trim() !== "");
}

/** Leaves out the documents that are plainly of no interest, since CRDs and dashboards take long to parse. */
export function documentsIn(yaml: string): string[] {
  return splitDocuments(yaml).filter((text) => {
    const kinds = [...text.matchAll(/^kind: ["']?(\w+)/gm)].map(([, kind]) => kind);
    if (kinds.length !== 1) return true;
    const [kind] = kinds;
    return kind === "ConfigMap" ? text.includes("aws-auth") : AUDITED_KINDS.has(kind) || kind.endsWith("List");
  });
}

/** For text that the user controls. The last of two equal keys counts, as in Kubernetes. */
export function manifestsIn(yaml: string, namespace: string, override?: unknown): KubeObject[] {
  const options = { ...KUBERNETES_YAML, uniqueKeys: false, logLevel: "silent" } as const;
  const documents = documentsIn(yaml).flatMap((text) => [...parseAllDocuments(text, options)]);
  const values = documents.map((document): unknown => document.toJS({ maxAliasCount: -1 }));
  return placed(values, namespace, override);
}

/** The documents that an audit looks at, each in the namespace where it ends up. */
export function placed(documents: unknown[], namespace: string, override?: unknown): KubeObject[] {
  return documents.filter(isMapping).flatMap((document) => {
    if (Array.isArray(document.items)) return placed(document.items, namespace, override);
    const kind = AUDITED_KINDS.get(String(document.kind));
    // A custom resource may share its kind's name with a built-in one.
    const group = document.apiVersion && /^(.*)\//.exec(String(document.apiVersion))?.[1];
    const isOfOtherGroup = document.apiVersion && (group ?? "") !== kind?.group;
    if (!kind || isOfOtherGroup) return [];
    const metadata = at(document, "metadata");
    const home = kind.isNamespaced ? override || metadata.namespace || namespace : undefined;
    return [{ ...document, metadata: { ...metadata, namespace: home } } as KubeObject];
  });
}

export function sourceOf(stack: string, address: string): string {
  return `stack ${stack}, ${address}`;
}

/** What a stack's own resources declare. A deploy puts back whatever of it is missing. */
export function declaredBy(stack: string, address: string, objects: KubeObject[]): Expectation[] {
  return objects.flatMap((object) => {
    const found = entryOf(object);
    const entry = found?.content.tokenOf ? withAnnotatedAccount(found, object) : found;
    if (!entry) return [];
    const isRequired =
      ["role", "binding", "admission"].includes(familyOf(entry) ?? "") || [OIDC, IP_RESTRICTIONS].includes(entry.kind);
    const content = familyOf(entry) === "workload" ? withPod(entry.content, object) : entry.content;
    return { ...entry, content, status: "declared", source: sourceOf(stack, address), stack, isRequired };
  });
}

/** A refresh copies a Secret's data into state, even a token that an intruder put there. So only its annotation counts. */
function withAnnotatedAccount(entry: Entry, secret: KubeObject): Entry | undefined {
  const account = accountNamedBy(secret);
  return account === undefined ? undefined : { ...entry, content: { ...entry.content, tokenOf: [account] } };
}

/** What a release's chart makes. That can depend on the cluster at install, so only admission rules must be present. */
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
