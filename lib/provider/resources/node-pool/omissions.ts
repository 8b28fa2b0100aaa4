import { Fields } from "../../../plugin/values";
import { cleared, kept, Omissions, released, restored } from "../shared/omissions";
import { SIZE_DEFAULTS } from "./schema";

/** Whether the size is the autoscaler's, or the default, or is about to move to a new bound. */
function hasUsualSize({ autoscale, desired_nodes, min_nodes, max_nodes }: Fields): boolean {
  const bounded = (size: unknown): number => Math.min(Math.max(Number(size), Number(min_nodes)), Number(max_nodes));
  return (
    autoscale === true ||
    bounded(desired_nodes) !== desired_nodes ||
    desired_nodes === bounded(SIZE_DEFAULTS.desired_nodes)
  );
}

export const omissions: Omissions = {
  autoscale: restored(false),
  min_nodes: restored(SIZE_DEFAULTS.min_nodes),
  max_nodes: restored(SIZE_DEFAULTS.max_nodes),
  autoscaling_scale_down_unneeded_time_seconds: restored(600),
  autoscaling_scale_down_unready_time_seconds: restored(1200),
  autoscaling_scale_down_utilization_threshold: restored(0.5),
  attach_floating_ips: restored({ enabled: false }),
  template: cleared,
  desired_nodes: kept(hasUsualSize),
  anti_affinity: kept(({ anti_affinity }) => !anti_affinity),
  monthly_billed: kept(({ monthly_billed }) => !monthly_billed),
  name: released,
  availability_zones: released,
};
