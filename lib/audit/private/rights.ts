import { RBAC_GROUP } from "../../kube/names";
import type { Rule } from "../model";
import { some, word } from "../text";
import { permissionsOf, targetOf } from "./differences";
import { groupBy } from "./fields";

/** What a role lets its holder do, where it is bound. */
export interface Rights {
  readonly words: string;
  /** The ways from these rights to an admin's. */
  readonly leadsToAdmin: string[];
  /** For ranking. Higher is more powerful. */
  readonly power: number;
}

export const POWER = { none: 0, reads: 1, writes: 2, escalatesInNamespace: 3, ownsNamespace: 4, escalates: 5, all: 6 };

const READ = ["get", "list", "watch"];
const CHANGE = ["create", "update", "patch", "delete"];
const WRITE = ["create", "update", "patch"];
const EDIT = ["update", "patch"];
const TARGETS_SHOWN = 6;
const PERMISSIONS_WORDED = 5_000;

interface Escalation {
  readonly words: string;
  readonly verbs: string[];
  /** By API group. */
  readonly resources: Record<string, string[]>;
  /** Whether a RoleBinding cannot grant it. */
  readonly isClusterWide?: boolean;
}

/** The risks that Kubernetes' page "Role Based Access Control Good Practices" names, and entering a running Pod. */
const ESCALATIONS: Escalation[] = [
  { words: "reads Secrets", verbs: READ, resources: { "": ["secrets"] } },
  {
    words: "runs workloads",
    verbs: WRITE,
    resources: {
      "": ["pods", "replicationcontrollers"],
      apps: ["deployments", "daemonsets", "statefulsets", "replicasets"],
      batch: ["jobs", "cronjobs"],
    },
  },
  {
    words: "enters Pods",
    verbs: ["get", ...WRITE],
    resources: { "": ["pods/exec", "pods/attach", "pods/ephemeralcontainers"] },
  },
  { words: "creates volumes", verbs: ["create"], resources: { "": ["persistentvolumes"] }, isClusterWide: true },
  { words: "calls kubelets", verbs: ["get", "create"], resources: { "": ["nodes/proxy"] }, isClusterWide: true },
  { words: "escalates roles", verbs: ["escalate"], resources: { [RBAC_GROUP]: ["roles", "clusterroles"] } },
  { words: "binds roles", verbs: ["bind"], resources: { [RBAC_GROUP]: ["roles", "clusterroles"] } },
  { words: "impersonates", verbs: ["impersonate"], resources: { "": ["serviceaccounts"] } },
  { words: "impersonates", verbs: ["impersonate"], resources: { "": ["users", "groups"] }, isClusterWide: true },
  {
    words: "approves certificates",
    verbs: EDIT,
    resources: { "certificates.k8s.io": ["certificatesigningrequests/approval"] },
    isClusterWide: true,
  },
  { words: "requests tokens", verbs: ["create"], resources: { "": ["serviceaccounts/token"] } },
  {
    words: "controls admission",
    verbs: [...WRITE, "delete"],
    resources: {
      "admissionregistration.k8s.io": ["validating", "mutating"].flatMap((type) =>
        ["webhookconfigurations", "admissionpolicies", "admissionpolicybindings"].map((rest) => type + rest),
      ),
    },
    isClusterWide: true,
  },
  { words: "relabels namespaces", verbs: EDIT, resources: { "": ["namespaces"] } },
];

function allows({ verbs = [], apiGroups = [], resources = [] }: Rule, escalation: Escalation): boolean {
  const has = (list: string[], value: string): boolean => list.includes("*") || list.includes(value);
  const hasResource = (name: string): boolean => has(resources, name) || resources.includes(`*/${name.split("/")[1]}`);
  return (
    escalation.verbs.some((verb) => has(verbs, verb)) &&
    Object.entries(escalation.resources).some(([group, names]) => has(apiGroups, group) && names.some(hasResource))
  );
}

function isUnlimited({ verbs, apiGroups, resources, resourceNames }: Rule): boolean {
  return !resourceNames && [verbs, apiGroups, resources].every((list) => list?.includes("*"));
}

export function rightsOf(rules: Rule[], isClusterWide: boolean): Rights {
  if (rules.some(isUnlimited)) {
    return {
      words: "do anything",
      leadsToAdmin: ["has every right"],
      power: isClusterWide ? POWER.all : POWER.ownsNamespace,
    };
  }
  const ways = ESCALATIONS.filter(
    (escalation) => (isClusterWide || !escalation.isClusterWide) && rules.some((rule) => allows(rule, escalation)),
  );
  const leadsToAdmin = [...new Set(ways.map(({ words }) => words))];
  const words = inWords(isClusterWide ? rules : rules.filter(({ nonResourceURLs }) => !nonResourceURLs));
  if (ways.length > 0)
    return { words, leadsToAdmin, power: isClusterWide ? POWER.escalates : POWER.escalatesInNamespace };
  const writes = rules.some(({ verbs }) => verbs?.some((verb) => !READ.includes(verb)));
  return {
    words: words || "do nothing",
    leadsToAdmin,
    power: writes ? POWER.writes : words ? POWER.reads : POWER.none,
  };
}

function inWords(rules: Rule[]): string {
  const verbsByTarget = new Map<string, Set<string>>();
  let count = 0;
  for (const permission of permissionsOf(rules)) {
    if (++count > PERMISSIONS_WORDED) break;
    const target = targetOf(permission);
    verbsByTarget.set(target, (verbsByTarget.get(target) ?? new Set<string>()).add(permission.verb));
  }
  const phrases = [...groupBy(verbsByTarget, ([, verbs]) => verbsInWords(verbs))].map(([verbs, targets]) => {
    const names = targets.map(([target]) => target);
    return `${verbs} ${some(names.sort(), TARGETS_SHOWN)}`;
  });
  return [...phrases, ...(count > PERMISSIONS_WORDED ? ["and much more"] : [])].join("; ");
}

function verbsInWords(verbs: Set<string>): string {
  if (verbs.has("*")) return "do anything to";
  const [reads, changes] = [READ, CHANGE].map((set) => set.every((verb) => verbs.has(verb)));
  const summed = [...(reads ? READ : []), ...(changes ? [...CHANGE, "deletecollection"] : [])];
  const others = [...verbs].filter((verb) => !summed.includes(verb)).sort();
  const all = [...(reads ? ["read"] : []), ...(changes ? ["change"] : []), ...others.map(word)];
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} and ${all.at(-1)}` : all[0];
}
