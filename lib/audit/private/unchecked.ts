import { groupBy } from "../fields";
import { familyOf, HELM_RELEASE } from "../kinds";
import { type Expectation, keyOf, type LiveEntry, type Release, type Verdict } from "../model";
import { nameOf, word } from "../text";
import { ruleText } from "./aggregation";
import { type ClusterIndex, differencesFrom } from "./verdicts";
import { hasSameContainers } from "./workloads";

const NOT_REPRODUCED =
  "The chart may depend on the cluster, on chance or on being upgraded, or have changed since the deploy. Or else " +
  "someone has rewritten the record.";

/** A forged record could list one object thousands of times, and each comparison takes time. */
const MOST_COPIES = 8;

/** Kubernetes' own groups have no dot, or end in `.k8s.io`. */
const CUSTOM_API_VERSION = /\..*(?<!\.k8s\.io)\//;

/**
 * Marks what is unexplained but may be the user's own. Any admin can write Helm's records, annotations and owner
 * references, so these never explain an object. They only keep it from being called undeclared.
 */
export function withUncheckedReasons(verdicts: Verdict[], releases: Release[], cluster: ClusterIndex): Verdict[] {
  const indexed = releases.map((release) => ({ release, recorded: groupBy(release.recorded?.objects ?? [], keyOf) }));
  return verdicts.map((verdict) => {
    if (verdict.status !== "unexplained" || verdict.uncheckedReason) return verdict;
    for (const { release, recorded } of indexed) {
      const uncheckedReason = releaseReason(verdict, release, recorded.get(keyOf(verdict)) ?? [], cluster);
      if (uncheckedReason) return { ...verdict, uncheckedReason };
    }
    return {
      ...verdict,
      uncheckedReason: versionReason(verdict, cluster) ?? apiServerReason(verdict, cluster) ?? operatorReason(verdict),
    };
  });
}

/** Why the object may be as this release left it. `recorded` is what its records list under the object's name. */
function releaseReason(
  verdict: Verdict,
  release: Release,
  recorded: Expectation[],
  cluster: ClusterIndex,
): string | undefined {
  const { live, expected } = verdict;
  const { source, failure, limitation } = release;
  const isInChart = expected?.source === source;
  const why = limitation ?? NOT_REPRODUCED;
  if (!live) {
    const wasNeverMade = isInChart && release.recorded?.isComplete && recorded.length === 0;
    return wasNeverMade ? `The chart of ${source} makes it, but Helm's record does not list it. ${why}` : undefined;
  }
  if (live.kind === HELM_RELEASE) {
    return live.name === release.name && live.namespace === release.namespace ? failure : undefined;
  }
  // An object that state or Kubernetes defines is checked against that, whichever release claims it.
  const isDefinedElsewhere = expected && !isInChart && expected.status !== "accepted";
  if (isDefinedElsewhere) return undefined;

  const { annotations = {} } = live.object.metadata;
  const namesRelease =
    annotations["meta.helm.sh/release-name"] === release.name &&
    annotations["meta.helm.sh/release-namespace"] === release.namespace;
  // A hook's object does not name its release, and only the record of the revision that ran the hook lists it.
  const mayBeItsHook = "helm.sh/hook" in annotations && (live.namespace ?? release.namespace) === release.namespace;
  const mayBelong = namesRelease || mayBeItsHook;
  if (failure && (mayBelong || recorded.length > 0)) {
    return `It may belong to the release ${word(release.name)} (${source}), whose chart could not be rendered.`;
  }
  if (recorded.slice(-MOST_COPIES).some((copy) => isAsRecorded(live, copy, cluster))) {
    return `It is as Helm's record of ${source} lists it, but not as the chart makes it now. ${why}`;
  }
  const mayBeUnlisted = mayBelong && recorded.length === 0 && !release.recorded?.isComplete;
  return mayBeUnlisted && limitation ? `It may belong to ${source}. ${limitation}` : undefined;
}

/** Rules are compared as written. An intruder writes both sides, and one rule can stand for billions of permissions. */
function isAsRecorded(live: LiveEntry, recorded: Expectation, cluster: ClusterIndex): boolean {
  const [{ rules: liveRules = [], ...actual }, { rules = [], ...content }] = [live.content, recorded.content];
  const ownRules = content.aggregationRule ? [] : rules;
  if (liveRules.map(ruleText).join() !== ownRules.map(ruleText).join()) return false;
  return differencesFrom({ ...live, content: actual }, { ...recorded, content }, cluster).next().done === true;
}

/** A release that we do not know may have other defaults, and other controllers. */
function versionReason({ live, expected }: Verdict, { isKnownVersion }: ClusterIndex): string | undefined {
  if (isKnownVersion || !live) return undefined;
  const isLabelledDefault = live.object.metadata.labels?.["kubernetes.io/bootstrapping"] === "rbac-defaults";
  const mayBeController = live.kind === "ServiceAccount" && live.namespace === "kube-system";
  const mayBeDefault = expected ? expected.status === "default" : isLabelledDefault || mayBeController;
  return mayBeDefault ? "It may be a default of this Kubernetes release, which kubecreds does not know." : undefined;
}

/** Why a declared workload may have differed from its declaration ever since it was deployed. */
function apiServerReason({ live, expected }: Verdict, cluster: ClusterIndex): string | undefined {
  if (!live || expected?.status !== "declared" || familyOf(live) !== "workload") return undefined;
  if (cluster.admission.mayChange(live) && hasSameContainers(live.content, expected.content, ["image"])) {
    return `It differs from ${expected.source}, and a mutating webhook or policy may be why.`;
  }
  // Terraform's resources refuse an unknown field, while Helm only warns of it.
  const isFromChart = expected.manifest !== undefined;
  const hasOnlyLost = [...differencesFrom(live, expected, cluster)].every((phrase) => phrase.startsWith("has lost"));
  return isFromChart && hasOnlyLost
    ? `It only lacks fields of ${expected.source}. The API server drops a field that it does not know.`
    : undefined;
}

function operatorReason({ live, expected }: Verdict): string | undefined {
  if (!live || expected) return undefined;
  const owner = live.object.metadata.ownerReferences?.find(({ apiVersion = "" }) =>
    CUSTOM_API_VERSION.test(apiVersion),
  );
  return owner && `It names the custom resource ${nameOf(owner)} as its owner, so an operator may have made it.`;
}
