import { workerNodesPolicyProblem } from "../../rules/cluster";
import { wipe } from "../operations/reset-kinds";
import { Refusal } from "../../plugin/diagnostics";
import { bool, optional, string } from "../../plugin/schema";
import { resetResource } from "./reset/lifecycle";
import { resetAttributes } from "./reset/schema";

export const DEFAULT_NODES_POLICY = "reinstall";

export const workerNodesPolicy = optional(
  string,
  "`reinstall` (the default) keeps the machines, and `delete` removes them.",
  {
    check: workerNodesPolicyProblem,
  },
);

export function wipeRefusal(reason: string): Refusal {
  return new Refusal(
    "A full reset is not allowed",
    `It would fire because ${reason}, and everything in the cluster would be lost. To go on, set allowFullReset: true ` +
      "on the cluster (allow_full_reset in HCL). To call it off, untaint the reset or put its trigger back.",
  );
}

export const fullReset = resetResource({
  description:
    "Wipes the cluster when it is created or a trigger changes: everything inside is lost, while the cluster's id, " +
    "settings and IP restrictions are kept. Destroying it calls nothing. Import it as `<service_name>/<kube_id>`.",
  attributes: {
    ...resetAttributes,
    worker_nodes_policy: workerNodesPolicy,
    allow_full_reset: optional(bool, "When false, a plan that would fire is refused. Default: true."),
  },

  kind: (config) => wipe(config.worker_nodes_policy ?? DEFAULT_NODES_POLICY),

  review(decision, config) {
    if (decision.undecided && !decision.fire) {
      throw new Refusal(
        "Cannot tell whether the full reset fires",
        `${decision.undecided} is unknown until apply, and a wipe must show in the plan. Use values known at plan.`,
        [decision.undecided],
      );
    }
    const isAllowed = config.allow_full_reset === null || config.allow_full_reset === true;
    if (decision.fire && !isAllowed) throw wipeRefusal(decision.fire);
    return decision;
  },
});
