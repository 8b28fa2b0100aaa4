import { RBAC_GROUP } from "../../kube/names";

export interface ObjectMetadata {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
}

/** A Kubernetes object, as its manifest gives it. */
export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMetadata;
  readonly [field: string]: unknown;
}

export const RBAC_VERSION = `${RBAC_GROUP}/v1`;

/** The built-in kinds without a namespace that a site may plausibly put in a template. */
const CLUSTER_KINDS = new Set(["Namespace", "ClusterRole", "ClusterRoleBinding", "PersistentVolume", "StorageClass"]);

export function isClusterScoped(kind: string): boolean {
  return CLUSTER_KINDS.has(kind);
}

export function apiGroupOf({ apiVersion }: KubernetesObject): string {
  return apiVersion.includes("/") ? apiVersion.split("/")[0] : "";
}

/** Tells one object from another, in words fit for a message: `RoleBinding.rbac.authorization.k8s.io jo/jo-ood-user`. */
export function identityOf(object: KubernetesObject): string {
  const { namespace, name } = object.metadata;
  return `${[object.kind, apiGroupOf(object)].filter(Boolean).join(".")} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** Folds repeats of an object into one. Labels and annotations add up; of any other field, the last wins. */
export function mergeRepeats(objects: KubernetesObject[]): KubernetesObject[] {
  const merged = new Map<string, KubernetesObject>();
  for (const object of objects) {
    const earlier = merged.get(identityOf(object));
    merged.set(identityOf(object), earlier ? overlay(earlier, object) : object);
  }
  return [...merged.values()];
}

function overlay(earlier: KubernetesObject, later: KubernetesObject): KubernetesObject {
  const metadata = { ...earlier.metadata, ...later.metadata };
  for (const field of ["labels", "annotations"] as const) {
    if (field in metadata) metadata[field] = { ...earlier.metadata[field], ...later.metadata[field] };
  }
  return { ...earlier, ...later, metadata };
}

export interface Subject {
  readonly kind: "User" | "ServiceAccount";
  readonly name: string;
  readonly namespace?: string;
}

/** Gives `subject` a ClusterRole's rights inside one namespace. */
export function roleBinding(metadata: ObjectMetadata, clusterRole: string, subject: Subject): KubernetesObject {
  return {
    apiVersion: RBAC_VERSION,
    kind: "RoleBinding",
    metadata,
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: clusterRole },
    subjects: [subject],
  };
}
