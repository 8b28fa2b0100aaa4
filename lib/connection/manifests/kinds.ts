export const NAMESPACE = "Namespace";
export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

/**
 * Kubernetes' own groups that have a dot. This list decides which release holds an object, and Helm deletes an object
 * that changes release. So it must never change: a group that Kubernetes adds works as well as a custom one.
 */
const BUILT_IN_GROUP =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

const CLUSTER_SCOPED_KINDS = new Set([
  "APIService",
  "CertificateSigningRequest",
  "ClusterRole",
  "ClusterRoleBinding",
  "CSIDriver",
  "CustomResourceDefinition",
  "DeviceClass",
  "FlowSchema",
  "IngressClass",
  "MutatingAdmissionPolicy",
  "MutatingAdmissionPolicyBinding",
  "MutatingWebhookConfiguration",
  "Namespace",
  "Node",
  "PersistentVolume",
  "PriorityClass",
  "PriorityLevelConfiguration",
  "RuntimeClass",
  "StorageClass",
  "ValidatingAdmissionPolicy",
  "ValidatingAdmissionPolicyBinding",
  "ValidatingWebhookConfiguration",
  "VolumeAttributesClass",
]);

/** A kind with its group, as kubectl writes it: `Deployment.apps`, or plain `Secret`. */
export function typeOf(kind: string, group: string): string {
  return group ? `${kind}.${group}` : kind;
}

export function isBuiltIn(type: string): boolean {
  return BUILT_IN_GROUP.test(type.split(".").slice(1).join("."));
}

/** If this misses a kind, its objects are given a namespace, which Helm then drops. */
export function isClusterScoped(type: string): boolean {
  return isBuiltIn(type) && CLUSTER_SCOPED_KINDS.has(type.split(".")[0]);
}
