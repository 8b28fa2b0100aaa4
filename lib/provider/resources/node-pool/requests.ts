import { NodePoolCreation, NodePoolUpdate } from "../../../ovh/model";
import { toApi } from "../shared/api-names";
import { isEmpty, unmet } from "../shared/changes";
import { autoscaling, fixed, nodeSettings, PoolReport, sizes, templateBody } from "./schema";

type Wanted = { [K in keyof PoolReport]?: PoolReport[K] | null };

function withinBounds(size: number, { min_nodes, max_nodes }: Wanted): number {
  return Math.min(Math.max(size, min_nodes ?? 0), max_nodes ?? Infinity);
}

function commonParts(wanted: Wanted): NodePoolUpdate {
  const tuning = toApi<object>(autoscaling, wanted);
  return {
    ...toApi<NodePoolUpdate>({ ...sizes, attach_floating_ips: nodeSettings.attach_floating_ips }, wanted),
    ...(!isEmpty(tuning) && { autoscaling: tuning }),
    ...(wanted.template !== undefined && { template: templateBody(wanted.template) }),
  };
}

export function creationBody(wanted: Wanted): NodePoolCreation {
  return {
    ...toApi<NodePoolCreation>(fixed, {
      ...wanted,
      availability_zones: wanted.availability_zones?.length ? wanted.availability_zones : null,
    }),
    ...commonParts({
      ...wanted,
      desired_nodes: withinBounds(wanted.desired_nodes ?? 1, wanted),
      template: wanted.template ?? undefined,
      // Only the standard plan knows floating IPs.
      attach_floating_ips: wanted.attach_floating_ips?.enabled ? wanted.attach_floating_ips : null,
    }),
  };
}

/** Empty when the pool is as wanted. With no size wanted, the live one moves only to stay within the bounds. */
export function updateBody(live: PoolReport, wanted: Wanted): NodePoolUpdate {
  const desired_nodes = withinBounds(wanted.desired_nodes ?? live.desired_nodes, wanted);
  const changes = unmet({ ...sizes, ...nodeSettings }, live, { ...wanted, desired_nodes });
  const tuning = unmet(autoscaling, live, wanted);
  const wholeTuning = Object.fromEntries(Object.entries(live).filter(([name]) => name in autoscaling));
  return commonParts({ ...changes, ...(!isEmpty(tuning) && { ...wholeTuning, ...tuning }) });
}
