import { type Content, type Entry, type LiveEntry, type Rule, type Selector, selects } from "../model";

function selectorsOf({ content }: Entry): Selector[] {
  return content.aggregationRule?.clusterRoleSelectors ?? [];
}

/** A rule as text, for comparing rules as they are written. */
export function ruleText({ verbs, apiGroups, resources, resourceNames, nonResourceURLs }: Rule): string {
  return JSON.stringify([verbs, apiGroups, resources, resourceNames, nonResourceURLs]);
}

/** Which ClusterRoles get their rules from which others, through an `aggregationRule`. */
export class Aggregation {
  private readonly sources = new Map<string, LiveEntry[]>();
  private readonly aggregatedNames = new Set<string>();
  private readonly selectedKeys = new Set<string>();

  constructor(clusterRoles: LiveEntry[]) {
    for (const role of clusterRoles.filter(({ content }) => content.aggregationRule)) {
      const selectors = selectorsOf(role);
      const sources = clusterRoles.filter(
        (other) => other !== role && selectors.some((selector) => selects(selector, other.content.labels)),
      );
      this.sources.set(role.name, sources);
      for (const { name } of sources) this.aggregatedNames.add(name);
      for (const { matchLabels = {}, matchExpressions = [] } of selectors) {
        for (const key of [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)]) {
          this.selectedKeys.add(key);
        }
      }
    }
  }

  isAggregated(name: string): boolean {
    return this.aggregatedNames.has(name);
  }

  /** The role, and every role whose rules reach it. */
  contributors(name: string): string[] {
    const names = new Set([name]);
    for (const next of names) for (const source of this.sources.get(next) ?? []) names.add(source.name);
    return [...names];
  }

  /** The role without its aggregated rules, and with only the labels that some `aggregationRule` selects. */
  ownPart(role: LiveEntry): LiveEntry {
    const aggregated = new Set(
      this.sources.get(role.name)?.flatMap(({ content }) => content.rules?.map(ruleText) ?? []),
    );
    const rules = role.content.rules?.filter((rule) => !aggregated.has(ruleText(rule)));
    return { ...role, content: this.withSelectedLabels({ ...role.content, rules: rules?.length ? rules : undefined }) };
  }

  withSelectedLabels(content: Content): Content {
    const selected = Object.entries(content.labels ?? {}).filter(([key]) => this.selectedKeys.has(key));
    return { ...content, labels: selected.length > 0 ? Object.fromEntries(selected) : undefined };
  }
}
