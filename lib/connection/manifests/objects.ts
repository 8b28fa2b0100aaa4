import { Token } from "cdktf";
import { isMapping, valueAt } from "../../rules/mapping";
import { isClusterScoped } from "../../kube/kinds";
import { CRD, objectId, typeName, withoutServerFields } from "../../kube/object-id";
import { Document } from "./documents";

type Mapping = Record<string, unknown>;

/** One checked Kubernetes object. */
export interface ManifestObject {
  /** Says which object it is, as in `Deployment.apps web/api`. No two objects of a cluster share this. */
  readonly id: string;
  /** Its kind and group, such as `Deployment.apps`. */
  readonly type: string;
  readonly name: string;
  readonly namespace?: string;
  /** For a CRD, the type that it defines. */
  readonly defines?: string;
  readonly body: Mapping & { readonly metadata: Mapping };
  readonly source: string;
  readonly hasTokens: boolean;
}

type ObjectWithoutId = Omit<ManifestObject, "id">;

/** Checks each document, and puts those that name no namespace in `defaultNamespace`. */
export function toObjects(documents: Document[], defaultNamespace: string): ManifestObject[] {
  const objects = documents.map(toObject);
  const isClusterCrd = ({ defines, body }: ObjectWithoutId): unknown =>
    defines && valueAt(body, "spec", "scope") === "Cluster";
  const clusterTypes = new Set(objects.filter(isClusterCrd).map(({ defines }) => defines));

  return objects.map((object) => {
    const isNamespaced = !isClusterScoped(object.type) && !clusterTypes.has(object.type);
    const namespace = isNamespaced ? object.namespace || defaultNamespace : undefined;
    const { apiVersion, kind } = object.body as Mapping as Record<string, string>;
    return {
      ...object,
      id: objectId({ apiVersion, kind, namespace, name: object.name }),
      namespace,
      body: { ...object.body, metadata: { ...object.body.metadata, namespace } },
      hasTokens: object.hasTokens || (namespace === defaultNamespace && Token.isUnresolved(namespace)),
    };
  });
}

/** One namespace with the labels and annotations of all. Where they disagree, the last one wins. */
export function mergeNamespaces(namespaces: ManifestObject[]): ManifestObject {
  const merged = (field: string): Mapping | undefined => {
    const setters = namespaces.filter(({ body }) => body.metadata[field]);
    const tokenSetter = setters.find(({ body }) => holdsOnlyAToken(body.metadata[field]));
    if (tokenSetter && setters.length > 1) {
      throw new Error(
        `${tokenSetter.source}: metadata.${field} of a shared namespace must be a plain map. Its values may be tokens.`,
      );
    }
    const maps = setters.map(({ body }) => body.metadata[field] as Mapping);
    return maps.length > 1 ? Object.assign({}, ...maps) : maps[0];
  };
  const [last] = namespaces.slice(-1);
  const metadata = { ...last.body.metadata, labels: merged("labels"), annotations: merged("annotations") };
  return { ...last, body: { ...last.body, metadata }, hasTokens: namespaces.some(({ hasTokens }) => hasTokens) };
}

function toObject({ value, source, isText }: Document): ObjectWithoutId {
  const refuse = (fault: string): never => {
    throw new Error(`${source}: ${fault}.`);
  };
  if (!isMapping(value) || holdsOnlyAToken(value)) {
    return refuse("this is not a Kubernetes object. It must be a map with apiVersion, kind and metadata");
  }
  if (value.kind === "Kustomization" && String(value.apiVersion).startsWith("kustomize.config.")) {
    refuse("this is a kustomization. Save the output of `kubectl kustomize`, and give that file");
  }
  const text = (path: string, remedy = ""): string => {
    const field = valueAt(value, ...path.split("."));
    if (field === undefined || field === null || field === "") refuse(`${path} is missing${remedy}`);
    return typeof field === "string" ? field : refuse(`${path} must be text. Put it in quotes`);
  };
  const [apiVersion, kind] = [text("apiVersion"), text("kind")];
  const group = /^(?:([a-z0-9.-]+)\/)?v[a-z0-9]+$/.exec(apiVersion);
  if (!group || !/^[A-Za-z][A-Za-z0-9-]*$/.test(kind)) {
    return refuse('apiVersion and kind must be plain names, such as "apps/v1" and "Deployment"');
  }
  const type = typeName(kind, group[1]);
  const name = text(
    "metadata.name",
    valueAt(value, "metadata", "generateName") ? ". generateName cannot take its place" : "",
  );
  const namespace = (valueAt(value, "metadata", "namespace") ?? "") === "" ? undefined : text("metadata.namespace");
  const defines = type === CRD ? typeName(text("spec.names.kind"), text("spec.group")) : undefined;

  const metadata = withoutServerFields(value.metadata as Mapping);
  const fault = textMapFault(metadata, "labels") ?? textMapFault(metadata, "annotations");
  if (fault) refuse(`${kind} ${name}: ${fault}`);
  // A schema's bounds are floating point anyway.
  if (type !== CRD && holds(value, isInexact)) {
    refuse(`${kind} ${name}: a number is not finite, or is too large to be kept exact. Put it in quotes`);
  }
  const hasTokens = !isText && holds(value, Token.isUnresolved);
  return { type, name, namespace, defines, body: { ...value, metadata }, source, hasTokens };
}

function textMapFault(metadata: Mapping, field: string): string | undefined {
  const map = metadata[field] ?? {};
  if (Token.isUnresolved(map)) return undefined;
  if (!isMapping(map)) return `metadata.${field} must be a map`;
  const isText = (value: unknown): boolean => typeof (value ?? "") === "string" || Token.isUnresolved(value);
  const key = Object.keys(map).find((candidate) => !isText(map[candidate]));
  return key && `metadata.${field}.${key} must be text. Put it in quotes`;
}

function isInexact(value: unknown): boolean {
  return typeof value === "number" && !Token.isUnresolved(value) && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

function holdsOnlyAToken(value: unknown): boolean {
  return value !== undefined && value !== null && Token.isUnresolved(value);
}

/** Whether `value`, or any key or value inside it, passes `test`. It does not look inside a token. */
function holds(value: unknown, test: (part: unknown) => boolean): boolean {
  if (value === undefined || value === null) return false;
  if (test(value)) return true;
  if (typeof value !== "object" || Token.isUnresolved(value)) return false;
  return Object.entries(value).some(([key, part]) => test(key) || holds(part, test));
}
