import { durationMs, durationProblem } from "../../rules/duration";
import { LiveCluster } from "../live-cluster";
import { rotation } from "../operations/reset-kinds";
import { optional, string } from "../../plugin/schema";
import { Fields, knownParts } from "../../plugin/values";
import { resetResource } from "./reset/lifecycle";
import { resetAttributes } from "./reset/schema";

/** A CA's validity may be backdated, but it is no older than its cluster, or than the reset of ours that made it. */
async function caBirth(cluster: LiveCluster, notes: Fields): Promise<number | undefined> {
  const summary = await cluster.summary.get();
  if (summary?.status !== "READY" || cluster.createdInThisRun) return undefined;
  const { caIssuedAt, caFingerprint } = await cluster.kubeconfig.get();
  const rotatedAt = notes.rotatedTo === caFingerprint ? Number(notes.rotatedAt) : 0;
  return Math.max(caIssuedAt.getTime(), Date.parse(summary.createdAt), rotatedAt);
}

export const kubeconfigReset = resetResource({
  description:
    "Gives the cluster a new CA when it is created or a trigger changes: every kubeconfig stops working, and " +
    "Kubernetes objects are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes: {
    ...resetAttributes,
    rotate_after: optional(string, "Fires once the CA is older than this, such as `90d`.", { check: durationProblem }),
    declared_at: optional(
      string,
      "The time that `rotate_after` is judged at before the first refresh: `plantimestamp()`.",
    ),
  },

  kind: () => rotation,

  // Apply plans again and must get the same answer, so plan reads the time from here and never from the clock.
  onRefresh({ notes }) {
    notes.refreshedAt = Date.now();
  },

  async review(decision, config, { session, notes }) {
    if (decision.fire || decision.resume || config.rotate_after === null) return decision;
    const { service_name, kube_id, rotate_after, declared_at } = knownParts(config);
    if (service_name === undefined || !kube_id || !rotate_after || declared_at === undefined) {
      return { ...decision, undecided: decision.undecided ?? "rotate_after" };
    }

    const now = Number(notes.refreshedAt ?? Date.parse(declared_at ?? ""));
    const birth = await caBirth(session.cluster({ service_name, kube_id }), notes);
    const isDue = birth !== undefined && now - birth > durationMs(rotate_after);
    return isDue ? { fire: `its CA is older than ${rotate_after}` } : decision;
  },

  async onFinished(config, { session, notes }) {
    notes.rotatedTo = (await session.cluster(config).kubeconfig.get()).caFingerprint;
    notes.rotatedAt = Date.now();
  },
});
