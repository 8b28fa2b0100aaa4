import type { Content, Entry, LiveEntry, Rule, Selector } from "../model";
import { selects } from "./selector";

function selectorsOf({ content }: Entry): Selector[] {
  return content.aggregationRule?.clusterRoleSelectors ?? [];
}

export function spelling({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule): string {
  return JSON.stringify([verbs, apiGroups, resources, resourceNames, nonResourceURLs]);
}

/** How a cluster's ClusterRoles lend their rules to each other. */
export class Aggregation {
  private readonly sources = new Map<string, LiveEntry[]>();
  private readonly lenders = new Set<string>();
  private readonly selectedKeys = new Set<string>();

  constructor(clusterRoles: LiveEntry[]) {
    for (const role of clusterRoles.filter(({ content }) => content.aggregationRule)) {
      const selectors = selectorsOf(role);
      const sources = clusterRoles.filter(
        (other) => other !== role && selectors.some((selector) => selects(selector, other.content.labels)),
      );
      this.sources.set(role.name, sources);
      for (const { name } of sources) this.lenders.add(name);
      for (const { matchLabels = {}, matchExpressions = [] } of selectors) {
        for (const key of [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)]) {
          this.selectedKeys.add(key);
        }
      }
    }
  }

  lendsRules(name: string): boolean {
    return this.lenders.has(name);
  }

  /** The role, and every role whose rules reach it. */
  contributors(name: string): string[] {
    const names = new Set([name]);
    for (const next of names) for (const source of this.sources.get(next) ?? []) names.add(source.name);
    return [...names];
  }

  /** The role as it is judged: with only the labels that some role selects, and the rules that no other role lends. */
  ownPart(role: LiveEntry): LiveEntry {
    const lent = new Set(this.sources.get(role.name)?.flatMap(({ content }) => content.rules?.map(spelling) ?? []));
    const rules = role.content.rules?.filter((rule) => !lent.has(spelling(rule)));
    return { ...role, content: this.withSelectedLabels({ ...role.content, rules: rules?.length ? rules : undefined }) };
  }

  withSelectedLabels(content: Content): Content {
    const selected = Object.entries(content.labels ?? {}).filter(([key]) => this.selectedKeys.has(key));
    return { ...content, labels: selected.length > 0 ? Object.fromEntries(selected) : undefined };
  }
}
