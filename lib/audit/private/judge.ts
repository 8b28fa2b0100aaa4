import { familyOf } from "../kinds";
import { type Content, type Expectation, type Identity, keyOf, type LiveEntry, type Verdict } from "../model";
import type { Access } from "./access";
import type { Aggregation } from "./aggregation";
import { differences } from "./differences";
import { groupBy } from "./fields";
import { withoutOffspring } from "./workloads";

export interface Cluster {
  readonly entries: LiveEntry[];
  readonly access: Access;
  readonly aggregation: Aggregation;
}

export function departures({ content }: LiveEntry, expected: Expectation): Generator<string> {
  // A chart can declare a token's Secret, but only the cluster knows the token.
  const known = expected.content.tokenDigest ? content : { ...content, tokenDigest: undefined };
  return differences(known, expected.content, expected.earlier);
}

/** Compares each entry with what is expected of it. Where several sources name an entry, the first one counts most. */
export function judge(cluster: Cluster, expectations: Expectation[], acceptedAbsences: Identity[]): Verdict[] {
  const { entries, aggregation } = cluster;
  const expectedOf = groupBy(
    expectations.map((expected) =>
      expected.kind === "ClusterRole" ? asRoleIsJudged(expected, aggregation) : expected,
    ),
    keyOf,
  );
  const isWorkload = (entry: LiveEntry): boolean => familyOf(entry) === "workload";
  const judged = [...entries.filter((entry) => !isWorkload(entry)), ...withoutOffspring(entries.filter(isWorkload))];

  const present = judged.flatMap((entry): Verdict[] => {
    const live = entry.kind === "ClusterRole" ? aggregation.ownPart(entry) : entry;
    const { kind, namespace, name } = live;
    const candidates = expectedOf.get(keyOf(live)) ?? [];
    if (!matters(live, candidates, cluster)) return [];
    const match = candidates.find((expected) => departures(live, expected).next().done);
    return [{ kind, namespace, name, live, status: match?.status ?? "unexplained", expected: match ?? candidates[0] }];
  });

  const found = new Set(entries.map(keyOf));
  const excused = new Set(acceptedAbsences.map(keyOf));
  const missing = [...expectedOf].flatMap(([key, candidates]): Verdict[] => {
    const expected = candidates.find(({ isRequired }) => isRequired);
    if (!expected || found.has(key)) return [];
    const { kind, namespace, name } = expected;
    return [{ kind, namespace, name, expected, status: excused.has(key) ? "accepted" : "unexplained" }];
  });
  return [...present, ...missing];
}

function asRoleIsJudged(expected: Expectation, aggregation: Aggregation): Expectation {
  // State also holds the rules that other roles lent, and those are judged where they come from.
  const isLent = expected.content.aggregationRule && expected.status !== "accepted";
  const narrowed = (content: Content): Content =>
    aggregation.withSelectedLabels(isLent ? { ...content, rules: undefined } : content);
  return { ...expected, content: narrowed(expected.content), earlier: expected.earlier?.map(narrowed) };
}

function matters(entry: LiveEntry, candidates: Expectation[], { access, aggregation }: Cluster): boolean {
  const { kind, namespace, name, content } = entry;
  switch (familyOf(entry)) {
    case "role":
      return candidates.length > 0 || access.isBound(entry) || (kind === "ClusterRole" && aggregation.lendsRules(name));
    case "workload":
      return Boolean(
        content.nodeAccess || access.strongestOf(namespace, String(content.runsAs))?.rights.leadsToAdmin.length,
      );
    case "namespace":
      return candidates.some((expected) => expected.content.labels);
    default:
      return true;
  }
}
