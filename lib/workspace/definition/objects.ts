import { RBAC_GROUP } from "../../kube/names";
import { objectId } from "../../kube/object-id";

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

/**
 * The kinds that a template may have without a namespace. It is shorter than the table in lib/kube, because adding a
 * kind would change the identity of objects that are already deployed, and refuse templates that work today.
 */
const CLUSTER_KINDS = new Set(["Namespace", "ClusterRole", "ClusterRoleBinding", "PersistentVolume", "StorageClass"]);

export function isClusterScoped(kind: string): boolean {
  return CLUSTER_KINDS.has(kind);
}

export function apiGroupOf({ apiVersion }: KubernetesObject): string {
  return apiVersion.includes("/") ? apiVersion.split("/")[0] : "";
}

function identityOf({ apiVersion, kind, metadata: { namespace, name } }: KubernetesObject): string {
  return objectId({ apiVersion, kind, namespace, name });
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

interface BindingSubject {
  readonly kind: "User" | "ServiceAccount";
  readonly name: string;
  readonly namespace?: string;
}

/** Gives `subject` a ClusterRole's rights inside one namespace. */
export function roleBinding(metadata: ObjectMetadata, clusterRole: string, subject: BindingSubject): KubernetesObject {
  return {
    apiVersion: RBAC_VERSION,
    kind: "RoleBinding",
    metadata,
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: clusterRole },
    subjects: [subject],
  };
}
