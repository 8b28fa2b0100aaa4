/**
 * Kubernetes' own groups that have a dot. Do not change it: the upgrade from 0.2.0 finds that release's Terraform
 * addresses with it, and a group that Kubernetes adds works as well as a custom one.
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

export function isBuiltIn(type: string): boolean {
  return BUILT_IN_GROUP.test(type.split(".").slice(1).join("."));
}

/** If this misses a kind, its objects are given a namespace, which the server ignores. */
export function isClusterScoped(type: string): boolean {
  return isBuiltIn(type) && CLUSTER_SCOPED_KINDS.has(type.split(".")[0]);
}
