import { familyOf } from "../kinds";
import { type Content, type Expectation, type Identity, keyOf, type LiveEntry, type Verdict } from "../model";
import type { Access } from "./access";
import type { Aggregation } from "./aggregation";
import { differences } from "./differences";
import { groupBy, listOf } from "../fields";
import type { Owners } from "./owners";
import type { PodAdmission } from "./pod-admission";
import { asImagesOnly, isImagesOnly, withPod } from "./workloads";

/** How long after an account a lockout that was interrupted may make its token's Secret again. */
const REISSUE_MS = 86_400_000;

export interface Cluster {
  readonly entries: LiveEntry[];
  readonly access: Access;
  readonly aggregation: Aggregation;
  readonly admission: PodAdmission;
  readonly owners: Owners;
  /** By key. */
  readonly accounts: Map<string, LiveEntry>;
}

export function departures(live: LiveEntry, expected: Expectation, cluster: Cluster): Generator<string> {
  const wanted = asCompared(expected, cluster);
  if (familyOf(live) === "secret") {
    // A chart can declare a token's Secret, but only the cluster knows the token.
    const mayBeNew = !wanted.tokenDigest || (expected.status === "accepted" && cameWithItsAccount(live, cluster));
    if (mayBeNew)
      return differences({ ...live.content, tokenDigest: undefined }, { ...wanted, tokenDigest: undefined });
  }
  if (isImagesOnly(wanted)) return differences(asImagesOnly(live.content, live.object), wanted);
  const actual =
    expected.status === "declared" ? cluster.admission.beforeAdmission(live, live.content, wanted) : live.content;
  const earlier = expected.earlier?.map((content) => asCompared({ ...expected, content }, cluster));
  return differences(actual, wanted, earlier);
}

/** Then its token cannot be an older one that someone has put back, since a token ends with its account. */
function cameWithItsAccount({ namespace, content, object }: LiveEntry, { accounts }: Cluster): boolean {
  const [name] = listOf<string>(content.tokenOf);
  const account = accounts.get(keyOf({ kind: "ServiceAccount", namespace, name }))?.object;
  const [secretAt, accountAt] = [object, account].map((each) => Date.parse(each?.metadata.creationTimestamp ?? ""));
  return Math.abs(secretAt - accountAt) < REISSUE_MS;
}

function asCompared({ kind, content, status }: Expectation, { aggregation }: Cluster): Content {
  if (kind !== "ClusterRole") return content;
  // State also holds the rules that other roles lent, and those are judged where they come from.
  const isLent = content.aggregationRule && status !== "accepted";
  return aggregation.withSelectedLabels(isLent ? { ...content, rules: undefined } : content);
}

/** Compares each entry with what is expected of it. Where several sources name an entry, the first one counts most. */
export function judge(cluster: Cluster, expectations: Expectation[], acceptedAbsences: Identity[]): Verdict[] {
  const expectedOf = groupBy(expectations, keyOf);
  const present = cluster.entries.flatMap(
    (entry) => verdictOn(entry, expectedOf.get(keyOf(entry)) ?? [], cluster) ?? [],
  );

  const found = new Set(cluster.entries.map(keyOf));
  const excused = new Set(acceptedAbsences.map(keyOf));
  const missing = [...expectedOf].flatMap(([key, candidates]): Verdict[] => {
    const expected = candidates.find(({ isRequired }) => isRequired);
    if (!expected || found.has(key)) return [];
    const { kind, namespace, name } = expected;
    return [{ kind, namespace, name, expected, status: excused.has(key) ? "accepted" : "unexplained" }];
  });
  return [...present, ...missing];
}

function verdictOn(entry: LiveEntry, candidates: Expectation[], cluster: Cluster): Verdict | undefined {
  if (!matters(entry, candidates, cluster)) return undefined;
  const { kind, namespace, name } = entry;
  const isWorkload = familyOf(entry) === "workload";
  let live = kind === "ClusterRole" ? cluster.aggregation.ownPart(entry) : entry;
  if (isWorkload) live = { ...entry, content: withPod(entry.content, entry.object) };

  const owned = isWorkload ? cluster.owners.compare(live) : undefined;
  // Its owner is judged in its place.
  if (owned?.differences.length === 0) return undefined;
  const match = candidates.find((expected) => departures(live, expected, cluster).next().done);
  if (match) return { kind, namespace, name, live, status: match.status, expected: match };

  const [first] = candidates;
  const expected = first && { ...first, content: asCompared(first, cluster) };
  return { kind, namespace, name, live, status: "unexplained", expected, owned, doubt: owned?.doubt };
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
