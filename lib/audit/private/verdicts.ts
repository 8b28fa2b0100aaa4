import { familyOf } from "../kinds";
import { type Content, type Expectation, type Identity, keyOf, type LiveEntry, type Verdict } from "../model";
import type { RbacIndex } from "./rbac-index";
import type { Aggregation } from "./aggregation";
import { differences } from "./differences";
import { groupBy, listOf } from "../fields";
import type { Owners } from "./owners";
import type { PodAdmission } from "./pod-admission";
import { asImagesOnly, isImagesOnly, withPod } from "./workloads";

/** How long after an account a lockout that was interrupted may make its token's Secret again. */
const REISSUE_MS = 86_400_000;

/** A cluster's objects, indexed for the questions that an audit asks. */
export interface ClusterIndex {
  /** Whether we have the defaults of its Kubernetes release. */
  readonly isKnownVersion: boolean;
  readonly entries: LiveEntry[];
  readonly rbac: RbacIndex;
  readonly aggregation: Aggregation;
  readonly admission: PodAdmission;
  readonly owners: Owners;
  /** By key. */
  readonly accounts: Map<string, LiveEntry>;
}

/** How an object differs from what is expected of it, a phrase each. */
export function differencesFrom(live: LiveEntry, expected: Expectation, cluster: ClusterIndex): Generator<string> {
  const wanted = asCompared(expected, cluster);
  if (familyOf(live) === "secret") {
    // A chart can declare a token's Secret, but only the cluster knows the token.
    const isTokenUnknown = !wanted.tokenDigest;
    const wasReissued = expected.status === "accepted" && wasCreatedWithItsAccount(live, cluster);
    if (isTokenUnknown || wasReissued) {
      return differences({ ...live.content, tokenDigest: undefined }, { ...wanted, tokenDigest: undefined });
    }
  }
  if (isImagesOnly(wanted)) return differences(asImagesOnly(live.content, live.object), wanted);
  const actual =
    expected.status === "declared" ? cluster.admission.beforeAdmission(live, live.content, wanted) : live.content;
  const earlier = expected.earlier?.map((content) => asCompared({ ...expected, content }, cluster));
  return differences(actual, wanted, earlier);
}

/** A token ends with its account, so a Secret that is as new as its account cannot hold a token from before. */
function wasCreatedWithItsAccount({ namespace, content, object }: LiveEntry, { accounts }: ClusterIndex): boolean {
  const [name] = listOf<string>(content.tokenOf);
  const account = accounts.get(keyOf({ kind: "ServiceAccount", namespace, name }))?.object;
  const [secretAt, accountAt] = [object, account].map((each) => Date.parse(each?.metadata.creationTimestamp ?? ""));
  return Math.abs(secretAt - accountAt) < REISSUE_MS;
}

function asCompared({ kind, content, status }: Expectation, { aggregation }: ClusterIndex): Content {
  if (kind !== "ClusterRole") return content;
  // State also holds aggregated rules. Those are checked in the roles that they come from.
  const hasAggregatedRules = content.aggregationRule && status !== "accepted";
  return aggregation.withSelectedLabels(hasAggregatedRules ? { ...content, rules: undefined } : content);
}

/** Compares each entry with what is expected of it. Where several sources name an entry, the first one counts most. */
export function verdictsOn(
  cluster: ClusterIndex,
  expectations: Expectation[],
  acceptedAbsences: Identity[],
): Verdict[] {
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

function verdictOn(entry: LiveEntry, candidates: Expectation[], cluster: ClusterIndex): Verdict | undefined {
  if (!matters(entry, candidates, cluster)) return undefined;
  const { kind, namespace, name } = entry;
  const isWorkload = familyOf(entry) === "workload";
  let live = kind === "ClusterRole" ? cluster.aggregation.ownPart(entry) : entry;
  if (isWorkload) live = { ...entry, content: withPod(entry.content, entry.object) };

  const owned = isWorkload ? cluster.owners.compare(live) : undefined;
  // It matches its owner, which has a verdict of its own.
  if (owned?.differences.length === 0) return undefined;
  const match = candidates.find((expected) => differencesFrom(live, expected, cluster).next().done);
  if (match) return { kind, namespace, name, live, status: match.status, expected: match };

  const [first] = candidates;
  const expected = first && { ...first, content: asCompared(first, cluster) };
  return {
    kind,
    namespace,
    name,
    live,
    status: "unexplained",
    expected,
    owned,
    uncheckedReason: owned?.uncheckedReason,
  };
}

/** Whether the entry can give anyone access. A role that nothing uses, or a harmless workload, is left out. */
function matters(entry: LiveEntry, candidates: Expectation[], { rbac, aggregation }: ClusterIndex): boolean {
  const { kind, namespace, name, content } = entry;
  switch (familyOf(entry)) {
    case "role": {
      const isAggregated = kind === "ClusterRole" && aggregation.isAggregated(name);
      return candidates.length > 0 || rbac.isBound(entry) || isAggregated;
    }
    case "workload": {
      const waysToAdmin = rbac.strongestOf(namespace, String(content.runsAs))?.rights.leadsToAdmin ?? [];
      return content.nodeAccess !== undefined || waysToAdmin.length > 0;
    }
    case "namespace":
      return candidates.some((expected) => expected.content.labels);
    default:
      return true;
  }
}
