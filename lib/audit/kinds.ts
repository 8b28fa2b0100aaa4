import { type BuiltInKind, builtInKind, pluralOf } from "../kube/kinds";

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

export interface Kind extends BuiltInKind {
  readonly family: Family;
  /** For a kind that not every cluster serves: the versions to try, in order. All others are in `v1`. */
  readonly optionalVersions?: string[];
  readonly fieldSelector?: string;
}

const ANY_STAGE = { optionalVersions: ["v1", "v1beta1", "v1alpha1"] };
const WORKLOADS = [
  "CronJob",
  "Job",
  "DaemonSet",
  "Deployment",
  "StatefulSet",
  "ReplicaSet",
  "ReplicationController",
  "Pod",
];

function kind(family: Family, name: string, more: Partial<Kind> = {}): Kind {
  return { ...builtInKind(name), family, ...more };
}

/** What an audit lists, in the order for removal: first what could block a deletion or undo it. */
export const KINDS: Kind[] = [
  kind("admission", "MutatingWebhookConfiguration"),
  kind("admission", "ValidatingWebhookConfiguration"),
  kind("admission", "MutatingAdmissionPolicyBinding", ANY_STAGE),
  kind("admission", "MutatingAdmissionPolicy", ANY_STAGE),
  kind("admission", "ValidatingAdmissionPolicyBinding", ANY_STAGE),
  kind("admission", "ValidatingAdmissionPolicy", ANY_STAGE),
  kind("extension", "APIService"),
  ...WORKLOADS.map((name) => kind("workload", name)),
  kind("binding", "ClusterRoleBinding"),
  kind("binding", "RoleBinding"),
  kind("role", "ClusterRole"),
  kind("role", "Role"),
  // Of every type: the API server honours a token in any Secret that has the name which the token states.
  kind("secret", "Secret"),
  kind("account", "ServiceAccount"),
  kind("certificate", "CertificateSigningRequest"),
  kind("namespace", "Namespace"),
  kind("mapping", "ConfigMap", { fieldSelector: "metadata.name=aws-auth" }),
];

/** Settings that OVH holds for a cluster. They are audited as if they were objects. */
export const OIDC = "OidcIssuer";
export const IP_RESTRICTIONS = "IpRestrictions";
export const SETTING_NAME = "ovh";

/** Stands for a release whose chart could not be rendered. */
export const HELM_RELEASE = "HelmRelease";

function standIn(family: Family, name: string, isNamespaced = false): Kind {
  return { kind: name, family, group: "", plural: pluralOf(name), isNamespaced };
}

const STAND_INS = [
  standIn("setting", OIDC),
  standIn("setting", IP_RESTRICTIONS),
  standIn("release", HELM_RELEASE, true),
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
