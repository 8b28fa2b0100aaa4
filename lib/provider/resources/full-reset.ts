import { Refusal } from "../../plugin/diagnostics";
import { bool, optional, string } from "../../plugin/schema";
import { isWhollyKnown, UNKNOWN } from "../../plugin/values";
import { workerNodesPolicyProblem } from "../../rules/cluster";
import { wipe } from "../../ovh/operations/reset-kinds";
import { howToCallOff, reasonFor, wipeRefusal } from "./reset/announcements";
import { resetResource } from "./reset/lifecycle";
import { resetAttributes, ResetState, wipeRecords } from "./reset/schema";
import { settledTriggers } from "./reset/triggers";

export const DEFAULT_NODES_POLICY = "reinstall";

export const workerNodesPolicy = optional(
  string,
  "`reinstall` (the default) keeps the machines, and `delete` removes them.",
  {
    check: workerNodesPolicyProblem,
  },
);

export const fullReset = resetResource({
  description:
    "Wipes the cluster when it is created or a trigger changes: everything inside is lost, while the cluster's id, " +
    "settings and IP restrictions are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes: {
    ...resetAttributes,
    ...wipeRecords,
    worker_nodes_policy: workerNodesPolicy,
    allow_full_reset: optional(bool, "When false, a plan that would fire is refused. Default: true."),
  },

  kind: (config) => wipe(config.worker_nodes_policy ?? DEFAULT_NODES_POLICY),

  // Only an apply may change the recorded contents, or the plan would have nothing to compare with.
  async refresh(state, cluster) {
    const live = (await cluster.contents.get()) ?? null;
    const beforeCall = state.pending?.stage === "failed" ? null : state.pending?.contents_id;
    return {
      live_contents_id: live,
      contents_id: state.contents_id ?? beforeCall ?? live,
      settled_triggers: settledTriggers(state),
    };
  },

  review({ undecided, fire }, config, commands) {
    if (undecided && !fire) {
      throw new Refusal(
        "Cannot tell whether the wipe fires",
        `${undecided} is unknown until apply, and a wipe must show in the plan. Use values known at plan.`,
        [undecided],
      );
    }
    const isAllowed = config.allow_full_reset === null || config.allow_full_reset === true;
    if (fire && !isAllowed) throw wipeRefusal(reasonFor(fire), howToCallOff(fire, commands));
  },

  planRecords({ prior, config, planned }, works) {
    if (!prior || works) {
      planned.contents_id = planned.live_contents_id = planned.settled_triggers = UNKNOWN;
      return;
    }
    planned.contents_id = prior.live_contents_id ?? prior.contents_id;
    if (!isWhollyKnown(config.triggers)) {
      planned.settled_triggers = UNKNOWN;
      return;
    }
    const settled = settledTriggers(prior, config.triggers as ResetState["triggers"]);
    const isSame = JSON.stringify(config.triggers) === JSON.stringify(prior.triggers);
    planned.settled_triggers = isSame ? prior.settled_triggers : settled;
  },

  async records({ stored, triggers, result }, cluster) {
    const settled_triggers = settledTriggers(stored, triggers);
    const [recorded, seen] = [stored?.contents_id ?? null, stored?.live_contents_id ?? null];
    if (result === "open") return { settled_triggers, contents_id: recorded, live_contents_id: seen };
    if (result === "idle" && stored) return { settled_triggers, contents_id: seen ?? recorded, live_contents_id: seen };
    const now = (await cluster.contents.get()) ?? null;
    return { settled_triggers, contents_id: now, live_contents_id: now };
  },
});
