import { HELM_RELEASE } from "../kinds";
import { type Expectation, keyOf, type Release, type Verdict } from "../model";
import { word } from "../text";
import { groupBy } from "../fields";
import { type Cluster, departures } from "./judge";

const NOT_REPRODUCED =
  "The chart may depend on the cluster, on chance or on being upgraded, or have changed since the deploy. Or else " +
  "someone has rewritten the record.";

/**
 * Marks what is unexplained but may be a Helm release's own. Helm's record and annotations are whatever the last admin
 * wrote, so they never explain an object. They only keep it from being called undeclared.
 */
export function withDoubts(verdicts: Verdict[], releases: Release[], cluster: Cluster): Verdict[] {
  const indexed = releases.map((release) => ({ release, recorded: groupBy(release.recorded?.objects ?? [], keyOf) }));
  return verdicts.map((verdict) => {
    if (verdict.status !== "unexplained" || verdict.doubt) return verdict;
    for (const { release, recorded } of indexed) {
      const doubt = doubtOf(verdict, release, recorded.get(keyOf(verdict)) ?? [], cluster);
      if (doubt) return { ...verdict, doubt };
    }
    return verdict;
  });
}

function doubtOf(verdict: Verdict, release: Release, recorded: Expectation[], cluster: Cluster): string | undefined {
  const { live, expected } = verdict;
  const { source, failure, limitation } = release;
  const isItsOwn = expected?.source === source;
  const why = limitation ?? NOT_REPRODUCED;
  if (!live) {
    const wasNeverMade = isItsOwn && release.recorded?.isComplete && recorded.length === 0;
    return wasNeverMade ? `The chart of ${source} makes it, but Helm's record does not list it. ${why}` : undefined;
  }
  if (live.kind === HELM_RELEASE) {
    return live.name === release.name && live.namespace === release.namespace ? failure : undefined;
  }
  // What state or Kubernetes itself says of an object is not put in doubt by a release's claim to it.
  if (expected && !isItsOwn && expected.status !== "accepted") return undefined;

  const { annotations = {} } = live.object.metadata;
  const isAnnotated =
    annotations["meta.helm.sh/release-name"] === release.name &&
    annotations["meta.helm.sh/release-namespace"] === release.namespace;
  // A hook's object does not name its release, and only the record of the revision that ran the hook lists it.
  const mayBeItsHook = "helm.sh/hook" in annotations && (live.namespace ?? release.namespace) === release.namespace;
  if (failure && (isAnnotated || mayBeItsHook || recorded.length > 0)) {
    return `It may belong to the release ${word(release.name)} (${source}), whose chart could not be rendered.`;
  }
  if (recorded.some((object) => departures(live, object, cluster).next().done)) {
    return `It is as Helm's record of ${source} lists it, but not as the chart makes it now. ${why}`;
  }
  const mayBeUnlisted = isAnnotated && recorded.length === 0 && !release.recorded?.isComplete;
  return mayBeUnlisted && limitation ? `It may belong to ${source}. ${limitation}` : undefined;
}
