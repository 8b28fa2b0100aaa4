import { RBAC_GROUP } from "./names";

/** A rule of a Role or a ClusterRole. */
export interface Rule {
  readonly verbs?: string[];
  readonly apiGroups?: string[];
  readonly resources?: string[];
  readonly resourceNames?: string[];
  readonly nonResourceURLs?: string[];
}

/** As an action's name: at least one object, whichever it is. */
export const SOME_OBJECT = Symbol("some object");

/** One thing that someone may want to do. A path such as `/metrics` has no group. */
export interface Action {
  readonly verb: string;
  readonly group?: string;
  readonly resource: string;
  /** None means every object. */
  readonly name?: string | typeof SOME_OBJECT;
}

/** Only a rule of nothing but wildcards allows this. */
export const EVERYTHING: Action = { verb: "*", group: "*", resource: "*" };

/** The groups of every service account in a namespace. */
export function groupsOfAccount(namespace: string | undefined): string[] {
  return ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`];
}

/** Matches as the API server's RBAC authorizer does. */
export function ruleAllows(rule: Rule, { verb, group, resource, name }: Action): boolean {
  const covers = (list: string[] = [], item: string): boolean => list.includes("*") || list.includes(item);
  if (!covers(rule.verbs, verb)) return false;
  if (group === undefined) {
    const matches = (url: string): boolean =>
      url === resource || (url.endsWith("*") && resource.startsWith(url.slice(0, -1)));
    return rule.nonResourceURLs?.some(matches) ?? false;
  }
  const [, subresource] = resource.split("/");
  const hasResource =
    covers(rule.resources, resource) || Boolean(subresource && rule.resources?.includes(`*/${subresource}`));
  const names = rule.resourceNames ?? [];
  const hasName = names.length === 0 || name === SOME_OBJECT || (name !== undefined && names.includes(name));
  return covers(rule.apiGroups, group) && hasResource && hasName;
}

/** A right with which its holder can get rights that they were not granted. */
export interface Escalation {
  /** As in "it reads Secrets". */
  readonly does: string;
  /** As in "it may read Secrets". */
  readonly mayDo: string;
  /** Any one of them is enough. */
  readonly actions: Action[];
  /** Whether a RoleBinding cannot grant it. */
  readonly isClusterWide?: boolean;
  /**
   * Whose rights it gives: those of a token in the Secret that it names, of the account that it names, or of any
   * account in the namespace. Absent if it gives none by itself.
   */
  readonly reaches?: "secret" | "account" | "namespace";
}

function actions(verbs: string[], group: string, ...resources: string[]): Action[] {
  return verbs.flatMap((verb) => resources.map((resource): Action => ({ verb, group, resource, name: SOME_OBJECT })));
}

const EDIT = ["update", "patch"];
const WRITE = ["create", ...EDIT];
const AUTHENTICATION = "authentication.k8s.io";
const ADMISSION_RESOURCES = ["validating", "mutating"].flatMap((type) =>
  ["webhookconfigurations", "admissionpolicies", "admissionpolicybindings"].map((rest) => type + rest),
);

/** The risks that Kubernetes' page "Role Based Access Control Good Practices" names, and entering a running Pod. */
export const ESCALATIONS: Escalation[] = [
  {
    does: "reads Secrets",
    mayDo: "read Secrets",
    actions: actions(["get", "list", "watch"], "", "secrets"),
    reaches: "secret",
  },
  {
    does: "requests tokens",
    mayDo: "request tokens",
    actions: actions(["create"], "", "serviceaccounts/token"),
    reaches: "account",
  },
  {
    does: "impersonates",
    mayDo: "impersonate accounts",
    // The verbs with a colon are those of constrained impersonation, from Kubernetes 1.36.
    actions: [
      ...actions(["impersonate"], "", "serviceaccounts"),
      ...actions(["impersonate:serviceaccount"], AUTHENTICATION, "serviceaccounts"),
    ],
    reaches: "account",
  },
  {
    does: "runs workloads",
    mayDo: "run pods",
    actions: [
      ...actions(WRITE, "", "pods", "replicationcontrollers"),
      ...actions(WRITE, "apps", "deployments", "daemonsets", "statefulsets", "replicasets"),
      ...actions(WRITE, "batch", "jobs", "cronjobs"),
    ],
    reaches: "namespace",
  },
  {
    does: "enters Pods",
    mayDo: "enter pods",
    actions: actions(["get", ...WRITE], "", "pods/exec", "pods/attach", "pods/ephemeralcontainers"),
    reaches: "namespace",
  },
  {
    does: "impersonates",
    mayDo: "impersonate users",
    actions: [
      ...actions(["impersonate"], "", "users", "groups"),
      ...actions(["impersonate:user-info"], AUTHENTICATION, "users", "groups"),
      ...actions(["impersonate:arbitrary-node", "impersonate:associated-node"], AUTHENTICATION, "nodes"),
    ],
    isClusterWide: true,
    reaches: "namespace",
  },
  {
    does: "calls kubelets",
    mayDo: "call kubelets",
    actions: actions(["get", "create"], "", "nodes/proxy"),
    isClusterWide: true,
    reaches: "namespace",
  },
  {
    does: "escalates roles",
    mayDo: "escalate roles",
    actions: actions(["escalate"], RBAC_GROUP, "roles", "clusterroles"),
    reaches: "namespace",
  },
  { does: "binds roles", mayDo: "bind roles", actions: actions(["bind"], RBAC_GROUP, "roles", "clusterroles") },
  {
    does: "controls admission",
    mayDo: "control admission",
    actions: actions([...WRITE, "delete"], "admissionregistration.k8s.io", ...ADMISSION_RESOURCES),
    isClusterWide: true,
    reaches: "namespace",
  },
  {
    does: "creates volumes",
    mayDo: "create volumes",
    actions: actions(["create"], "", "persistentvolumes"),
    isClusterWide: true,
  },
  {
    does: "approves certificates",
    mayDo: "approve certificates",
    actions: actions(EDIT, "certificates.k8s.io", "certificatesigningrequests/approval"),
    isClusterWide: true,
  },
  { does: "relabels namespaces", mayDo: "relabel namespaces", actions: actions(EDIT, "", "namespaces") },
];
