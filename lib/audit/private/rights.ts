import { type Action, ESCALATIONS, EVERYTHING, type Rule, ruleAllows } from "../../kube/rbac";
import { some, word } from "../text";
import { permissionsOf, targetOf } from "./differences";
import { groupBy } from "../fields";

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
const TARGETS_SHOWN = 6;
const PERMISSIONS_WORDED = 5_000;

export function rightsOf(rules: Rule[], isClusterWide: boolean): Rights {
  const isAllowed = (action: Action): boolean => rules.some((rule) => ruleAllows(rule, action));
  if (isAllowed(EVERYTHING)) {
    return {
      words: "do anything",
      leadsToAdmin: ["has every right"],
      power: isClusterWide ? POWER.all : POWER.ownsNamespace,
    };
  }
  const ways = ESCALATIONS.filter((way) => (isClusterWide || !way.isClusterWide) && way.actions.some(isAllowed));
  const leadsToAdmin = [...new Set(ways.map(({ does }) => does))];
  const words = inWords(isClusterWide ? rules : rules.filter(({ nonResourceURLs }) => !nonResourceURLs));
  if (ways.length > 0) {
    return { words, leadsToAdmin, power: isClusterWide ? POWER.escalates : POWER.escalatesInNamespace };
  }
  if (!words) return { words: "do nothing", leadsToAdmin, power: POWER.none };
  const writes = rules.some(({ verbs }) => verbs?.some((verb) => !READ.includes(verb)));
  return { words, leadsToAdmin, power: writes ? POWER.writes : POWER.reads };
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
