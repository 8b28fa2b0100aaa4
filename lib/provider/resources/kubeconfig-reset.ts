import { randomUUID } from "node:crypto";
import { ConfigOf, object, optional, string } from "../../plugin/schema";
import { knownParts } from "../../plugin/values";
import { durationProblem } from "../../rules/duration";
import { rotateAfterWarning } from "../../rules/schedule";
import { rotation } from "../../ovh/operations/reset-kinds";
import { demandOpenWindow, judgeAge, noteRefresh, noteRotation } from "./reset/age";
import { resetResource } from "./reset/lifecycle";
import { resetAttributes, rotationRecords } from "./reset/schema";
import { windowAttributes } from "./reset/window";

const attributes = {
  ...resetAttributes,
  ...rotationRecords,
  rotate_after: optional(string, "Fires once the CA is older than this, such as `90d`.", { check: durationProblem }),
  window: optional(object(windowAttributes), "Holds `rotate_after` back until a deploy falls inside it."),
  declared_at: optional(
    string,
    "The time that `rotate_after` is judged at before the first refresh: `plantimestamp()`.",
  ),
};

export const kubeconfigReset = resetResource({
  description:
    "Gives the cluster a new CA when it is created or a trigger changes: every kubeconfig stops working, and " +
    "Kubernetes objects are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes,

  validate({ rotate_after, window }: Partial<ConfigOf<typeof attributes>>, diagnostics) {
    const doubt = rotate_after && rotateAfterWarning(rotate_after);
    if (doubt) diagnostics.warn("A very short rotation period", `rotate_after ${doubt}`, ["rotate_after"]);
    if (window && rotate_after === null) {
      diagnostics.error("The window has no effect", "It holds back only rotate_after, which is not set.", ["window"]);
    }
  },

  kind: () => rotation,

  async refresh({ pending }, cluster, notes) {
    await noteRefresh(cluster, notes);
    if (pending?.stage !== "running") return {};
    const served = await cluster.kubeconfig.get().catch(() => undefined);
    const isStillOld = served?.caFingerprint === pending.ca_fingerprint;
    return { pending: { ...pending, old_ca_seen_at: isStillOld ? await cluster.api.now() : null } };
  },

  async age(config, { session, notes }) {
    if (config.rotate_after === null) return undefined;
    const { service_name, kube_id, rotate_after, window, declared_at } = knownParts(config);
    if (service_name === undefined || !kube_id || !rotate_after || window === undefined || declared_at === undefined) {
      return { age: "unknown" };
    }
    return judgeAge(session.cluster({ service_name, kube_id }), { rotate_after, window, declared_at }, notes);
  },

  // The schema alone plans `declaration_id` rightly: unknown in a creation, and unchanged in an update.
  planRecords: () => undefined,

  async records({ stored, result }, cluster, notes) {
    // The note only refines the CA's own date, and must not cost the record of a rotation that is done.
    if (result === "done") await noteRotation(cluster, notes).catch(() => undefined);
    return { declaration_id: stored ? stored.declaration_id : randomUUID() };
  },

  async beforeSending({ cause }, { window }, cluster) {
    if (cause === "age") await demandOpenWindow(cluster, window);
  },
});
