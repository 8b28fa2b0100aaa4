import { isMapping } from "../../rules/mapping";
import type { Content, Rule } from "../model";
import { asciiJson, nameOf, word } from "../text";

/** One verb on one thing. */
export interface Permission {
  readonly verb: string;
  readonly url?: string;
  readonly group?: string;
  readonly resource?: string;
  readonly name?: string;
}

/** Each permission of the rules. It is lazy, since one rule can stand for millions. */
export function* permissionsOf(rules: Rule[] = []): Generator<Permission> {
  for (const rule of rules) {
    const verbs = new Set(rule.verbs);
    for (const url of new Set(rule.nonResourceURLs)) for (const verb of verbs) yield { verb, url };
    for (const group of new Set(rule.apiGroups)) {
      for (const resource of new Set(rule.resources)) {
        for (const name of new Set(rule.resourceNames ?? [undefined])) {
          for (const verb of verbs) yield { verb, group, resource, name };
        }
      }
    }
  }
}

/** Whether a rule spells the permission out. A wildcard is only itself here. */
function spellsOut(rule: Rule, { verb, url, group = "", resource = "", name }: Permission): boolean {
  if (!rule.verbs?.includes(verb)) return false;
  if (url !== undefined) return rule.nonResourceURLs?.includes(url) ?? false;
  const hasName = name === undefined ? !rule.resourceNames : rule.resourceNames?.includes(name);
  return Boolean(hasName && rule.apiGroups?.includes(group) && rule.resources?.includes(resource));
}

/** As kubectl writes it, such as `deployments.apps/scale`. */
export function targetOf({ url, group, resource = "", name }: Permission): string {
  if (url !== undefined) return word(url);
  if (resource === "*" && group === "*" && name === undefined) return "everything";
  const [plural, ...below] = resource.split("/");
  const target = word([group ? `${plural}.${group}` : plural, ...below].join("/"));
  return name === undefined ? target : `${target} named ${word(name)}`;
}

function* flattened(path: string, value: unknown): Generator<string> {
  if (Array.isArray(value)) {
    // The order of plain values means nothing.
    for (const [index, item] of value.entries()) yield* flattened(isMapping(item) ? `${path}[${index}]` : path, item);
  } else if (isMapping(value) && Object.keys(value).length > 0) {
    for (const [key, field] of Object.entries(value))
      yield* flattened(path ? `${path}.${word(key)}` : word(key), field);
  } else if (value !== undefined && path) {
    yield `${path} ${typeof value === "string" ? word(value) : asciiJson(value)}`;
  }
}

/** All that a content says besides its rules, a phrase each. */
export function factsOf({ rules: _, roleRef, subjects = [], ...rest }: Content): string[] {
  return [
    ...(roleRef ? [`the role ${nameOf(roleRef)}`] : []),
    ...subjects.map((subject) => `the subject ${nameOf(subject)}`),
    ...flattened("", rest),
  ];
}

/** What `content` says, every one of `alsoIn` says too, and none of `notIn` does. */
function* beyond(content: Content, alsoIn: Content[], notIn: Content[]): Generator<string> {
  const [also, not] = [alsoIn, notIn].map((contents) => contents.map((other) => new Set(factsOf(other))));
  yield* factsOf(content).filter((fact) => also.every((set) => set.has(fact)) && !not.some((set) => set.has(fact)));
  for (const permission of permissionsOf(content.rules)) {
    const has = ({ rules = [] }: Content): boolean => rules.some((rule) => spellsOut(rule, permission));
    if (!notIn.some(has) && alsoIn.every(has)) yield `the right to ${word(permission.verb)} ${targetOf(permission)}`;
  }
}

/**
 * How `live` differs from `wanted`, in words. `earlier` is a default object in earlier Kubernetes releases: an upgraded
 * cluster may still have what one of them had, and may lack what one of them lacked.
 */
export function* differences(live: Content, wanted: Content, earlier: Content[] = []): Generator<string> {
  if (JSON.stringify(live) === JSON.stringify(wanted)) return;
  for (const fact of beyond(live, [], [wanted, ...earlier])) yield `has gained ${fact}`;
  for (const fact of beyond(wanted, earlier, [live])) yield `has lost ${fact}`;
}
