import { RBAC_GROUP } from "../kube/names";

export type Family =
  | "admission"
  | "workload"
  | "binding"
  | "secret"
  | "role"
  | "account"
  | "certificate"
  | "extension"
  | "namespace"
  | "mapping"
  | "release"
  | "setting";

export interface Kind {
  readonly kind: string;
  readonly family: Family;
  /** Empty for the core group. */
  readonly group: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
  /** For a kind that not every cluster serves: the versions to try, in order. All others are in `v1`. */
  readonly optionalVersions?: string[];
  readonly fieldSelector?: string;
}

const ADMISSION = "admissionregistration.k8s.io";
const ANY_STAGE = { optionalVersions: ["v1", "v1beta1", "v1alpha1"] };
const NAMESPACED = { isNamespaced: true };

function kind(family: Family, name: string, group: string, more: Partial<Kind> = {}): Kind {
  return {
    kind: name,
    family,
    group,
    plural: `${name.toLowerCase().replace(/y$/, "ie")}s`,
    isNamespaced: false,
    ...more,
  };
}

/** What an audit lists, in the order for removal: first what could block a deletion or undo it. */
export const KINDS: Kind[] = [
  kind("admission", "MutatingWebhookConfiguration", ADMISSION),
  kind("admission", "ValidatingWebhookConfiguration", ADMISSION),
  kind("admission", "MutatingAdmissionPolicyBinding", ADMISSION, ANY_STAGE),
  kind("admission", "MutatingAdmissionPolicy", ADMISSION, ANY_STAGE),
  kind("admission", "ValidatingAdmissionPolicyBinding", ADMISSION, ANY_STAGE),
  kind("admission", "ValidatingAdmissionPolicy", ADMISSION, ANY_STAGE),
  kind("extension", "APIService", "apiregistration.k8s.io"),
  ...["CronJob", "Job"].map((name) => kind("workload", name, "batch", NAMESPACED)),
  ...["DaemonSet", "Deployment", "StatefulSet", "ReplicaSet"].map((name) => kind("workload", name, "apps", NAMESPACED)),
  ...["ReplicationController", "Pod"].map((name) => kind("workload", name, "", NAMESPACED)),
  kind("binding", "ClusterRoleBinding", RBAC_GROUP),
  kind("binding", "RoleBinding", RBAC_GROUP, NAMESPACED),
  kind("role", "ClusterRole", RBAC_GROUP),
  kind("role", "Role", RBAC_GROUP, NAMESPACED),
  // Of every type: the API server honours a token in any Secret that has the name which the token states.
  kind("secret", "Secret", "", NAMESPACED),
  kind("account", "ServiceAccount", "", NAMESPACED),
  kind("certificate", "CertificateSigningRequest", "certificates.k8s.io"),
  kind("namespace", "Namespace", ""),
  kind("mapping", "ConfigMap", "", { ...NAMESPACED, fieldSelector: "metadata.name=aws-auth" }),
];

/** Settings that OVH holds for a cluster. They are judged as if they were objects. */
export const OIDC = "OidcIssuer";
export const IP_RESTRICTIONS = "IpRestrictions";
export const SETTING_NAME = "ovh";

/** Stands for a release whose chart could not be rendered. */
export const HELM_RELEASE = "HelmRelease";

const STAND_INS = [
  kind("setting", OIDC, ""),
  kind("setting", IP_RESTRICTIONS, ""),
  kind("release", HELM_RELEASE, "", NAMESPACED),
];
const byName = new Map([...STAND_INS, ...KINDS].map((item, order) => [item.kind, { ...item, order }]));

export function kindNamed(name: string): (Kind & { readonly order: number }) | undefined {
  return byName.get(name);
}

export function familyOf({ kind: name }: { readonly kind: string }): Family | undefined {
  return byName.get(name)?.family;
}

export function apiVersionOf({ group }: Kind, version = "v1"): string {
  return group ? `${group}/${version}` : version;
}

/** The collection across all namespaces. */
export function pathOf(item: Kind, version?: string): string {
  return `${item.group ? "/apis" : "/api"}/${apiVersionOf(item, version)}/${item.plural}`;
}
