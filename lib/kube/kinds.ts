import { RBAC_GROUP } from "./names";

/** One of Kubernetes' own kinds. */
export interface BuiltInKind {
  readonly kind: string;
  /** Empty for the core group. */
  readonly group: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
}

/** By API group. It has the namespaced kinds that some code looks up, and the cluster-scoped ones that users declare. */
const KINDS_BY_GROUP: Record<string, { namespaced?: string[]; clusterScoped?: string[] }> = {
  "": {
    namespaced: ["ConfigMap", "Pod", "ReplicationController", "Secret", "ServiceAccount"],
    clusterScoped: ["Namespace", "Node", "PersistentVolume"],
  },
  "admissionregistration.k8s.io": {
    clusterScoped: [
      "MutatingAdmissionPolicy",
      "MutatingAdmissionPolicyBinding",
      "MutatingWebhookConfiguration",
      "ValidatingAdmissionPolicy",
      "ValidatingAdmissionPolicyBinding",
      "ValidatingWebhookConfiguration",
    ],
  },
  "apiextensions.k8s.io": { clusterScoped: ["CustomResourceDefinition"] },
  "apiregistration.k8s.io": { clusterScoped: ["APIService"] },
  apps: { namespaced: ["DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"] },
  batch: { namespaced: ["CronJob", "Job"] },
  "certificates.k8s.io": { clusterScoped: ["CertificateSigningRequest"] },
  "flowcontrol.apiserver.k8s.io": { clusterScoped: ["FlowSchema", "PriorityLevelConfiguration"] },
  "networking.k8s.io": { clusterScoped: ["IngressClass"] },
  "node.k8s.io": { clusterScoped: ["RuntimeClass"] },
  [RBAC_GROUP]: { namespaced: ["Role", "RoleBinding"], clusterScoped: ["ClusterRole", "ClusterRoleBinding"] },
  "resource.k8s.io": { clusterScoped: ["DeviceClass"] },
  "scheduling.k8s.io": { clusterScoped: ["PriorityClass"] },
  "storage.k8s.io": { clusterScoped: ["CSIDriver", "StorageClass", "VolumeAttributesClass"] },
};

const BY_NAME = new Map<string, BuiltInKind>();
for (const [group, { namespaced = [], clusterScoped = [] }] of Object.entries(KINDS_BY_GROUP)) {
  for (const kind of [...namespaced, ...clusterScoped]) {
    BY_NAME.set(kind, { kind, group, plural: pluralOf(kind), isNamespaced: namespaced.includes(kind) });
  }
}

/**
 * Kubernetes' own groups. Do not change it: the upgrade from 0.2.0 finds that release's Terraform addresses with it,
 * and a group that Kubernetes adds works as well as a custom one.
 */
const BUILT_IN_GROUP =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

export function builtInKind(name: string): BuiltInKind {
  const found = BY_NAME.get(name);
  if (!found) throw new Error(`${name} is not in the table of Kubernetes' kinds.`);
  return found;
}

/** The name of a kind's resource, by Kubernetes' convention. A CRD may choose another. */
export function pluralOf(kind: string): string {
  if (kind === "Endpoints") return "endpoints";
  const stem = kind.toLowerCase().replace(/s$/, "se");
  return `${stem.replace(/(?<![aeiou])y$/, "ie")}s`;
}

/** `type` is a kind with its group, such as `Deployment.apps`. */
export function isBuiltIn(type: string): boolean {
  return BUILT_IN_GROUP.test(type.split(".").slice(1).join("."));
}

/** False for a kind that the table lacks. Its objects are then given a namespace, which the server ignores. */
export function isClusterScoped(type: string): boolean {
  return isBuiltIn(type) && BY_NAME.get(type.split(".")[0])?.isNamespaced === false;
}
