import { cleared, kept, Omissions, released, restored } from "../shared/omissions";
import { SIZE_DEFAULTS } from "./schema";

export const omissions: Omissions = {
  autoscale: restored(false),
  min_nodes: restored(SIZE_DEFAULTS.min_nodes),
  max_nodes: restored(SIZE_DEFAULTS.max_nodes),
  autoscaling_scale_down_unneeded_time_seconds: restored(600),
  autoscaling_scale_down_unready_time_seconds: restored(1200),
  autoscaling_scale_down_utilization_threshold: restored(0.5),
  attach_floating_ips: restored({ enabled: false }),
  template: cleared,
  desired_nodes: kept(
    ({ autoscale, desired_nodes, min_nodes, max_nodes }) =>
      autoscale === true ||
      desired_nodes === Math.min(Math.max(SIZE_DEFAULTS.desired_nodes, Number(min_nodes)), Number(max_nodes)),
  ),
  anti_affinity: kept(({ anti_affinity }) => !anti_affinity),
  monthly_billed: kept(({ monthly_billed }) => !monthly_billed),
  name: released,
  availability_zones: released,
};
