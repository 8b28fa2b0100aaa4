import { NodePool, NodePoolTemplate } from "../../../ovh/model";
import { each, notBlank, wholeNumber } from "../../../rules/checks";
import { regionProblem } from "../../../rules/cluster";
import { flavorProblem, poolNameProblem, taintEffectProblem } from "../../../rules/node-pool";
import {
  bool,
  chosen,
  computed,
  list,
  map,
  nullable,
  number,
  object,
  optional,
  required,
  StateOf,
  string,
} from "../../../plugin/schema";
import { isBlank } from "../../../plugin/values";
import { importAs } from "../../name-reuse";
import { fromApi } from "../shared/api-names";
import { inCluster, restoreAfter } from "../shared/identity";
import { clusterReplaceable } from "../shared/membership";
import { pending, resumable } from "../shared/resumable";
import { timeouts } from "../shared/timeouts";

const count = { check: wholeNumber };
const volatile = { volatile: true };

/** OVH cannot change these, so a change brings up a new pool and then deletes the old one. */
export const fixed = {
  name: chosen(string, "The pool's name. Default: from `name_prefix`.", { check: poolNameProblem }),
  flavor_name: required(string, "The nodes' flavor, such as `b3-8`.", { check: flavorProblem }),
  anti_affinity: chosen(bool, "Whether each node runs on another hypervisor. OVH's default: false."),
  monthly_billed: chosen(bool, "Whether nodes are billed by the month. OVH's default: false."),
  availability_zones: chosen(nullable(list(string)), "The pool's zone, in a region that has several.", {
    check: each(notBlank),
  }),
};

export const SIZE_DEFAULTS = { desired_nodes: 1, min_nodes: 0, max_nodes: 100 };

export const sizes = {
  autoscale: chosen(bool, "Whether OVH sets the size, between `min_nodes` and `max_nodes`. OVH's default: false."),
  desired_nodes: chosen(number, "The size. With `autoscale`, only the size to start from. OVH's default: 1.", count),
  min_nodes: chosen(number, "The smallest size. OVH's default: 0.", count),
  max_nodes: chosen(number, "The largest size. OVH's default: 100.", count),
};

export const autoscaling = {
  autoscaling_scale_down_unneeded_time_seconds: chosen(
    number,
    "How long an unneeded node stays. OVH's default: 600.",
    count,
  ),
  autoscaling_scale_down_unready_time_seconds: chosen(
    number,
    "How long an unready node stays. OVH's default: 1200.",
    count,
  ),
  autoscaling_scale_down_utilization_threshold: chosen(
    number,
    "The load below which a node is unneeded. OVH's default: 0.5.",
    {
      check: (load) => (load >= 0 && load <= 1 ? undefined : `is ${load}: give a fraction from 0 to 1`),
    },
  ),
};

const taint = object({
  key: required(string, "The taint's key.", { check: notBlank }),
  value: optional(string, "The taint's value."),
  effect: required(string, "`NoSchedule`, `PreferNoSchedule` or `NoExecute`.", { check: taintEffectProblem }),
});

export const nodeSettings = {
  attach_floating_ips: chosen(
    nullable(object({ enabled: required(bool, "Whether each node gets one.") })),
    "Floating IPs, on the `standard` plan.",
  ),
  template: optional(
    object({
      metadata: optional(
        object({
          labels: optional(map(string), "Node labels."),
          annotations: optional(map(string), "Node annotations."),
          finalizers: optional(list(string), "Node finalizers.", { check: each(notBlank) }),
        }),
        "The nodes' metadata.",
      ),
      spec: optional(
        object({
          taints: optional(list(taint), "Node taints."),
          unschedulable: optional(bool, "Whether the nodes are cordoned."),
        }),
        "The nodes' spec.",
      ),
    }),
    "What existing and future nodes carry.",
  ),
};

const facts = {
  id: computed(string, "The pool's id."),
  flavor: computed(string, "The same as `flavor_name`.", volatile),
  project_id: computed(nullable(string), "The project's id.", volatile),
  status: computed(string, "Such as `READY`.", volatile),
  size_status: computed(string, "`CAPACITY_OK`, `UNDER_CAPACITY` or `OVER_CAPACITY`.", volatile),
  current_nodes: computed(number, "How many nodes there are.", volatile),
  available_nodes: computed(number, "How many nodes are ready.", volatile),
  up_to_date_nodes: computed(number, "How many nodes run the latest patch.", volatile),
  created_at: computed(string, "When the pool was created.", volatile),
  updated_at: computed(string, "When the pool last changed.", volatile),
};

/** All that OVH reports of a pool. */
export const reported = { ...fixed, ...sizes, ...autoscaling, ...nodeSettings, ...facts };

export const attributes = {
  ...inCluster,
  ...reported,
  name_prefix: optional(string, "The name of the first pool. Each pool that replaces it gets a suffix.", {
    check: poolNameProblem,
  }),
  region: chosen(string, "The cluster's region. Set it to have the flavor checked even before the cluster exists.", {
    check: regionProblem,
  }),
  restore_after: restoreAfter,
  cluster_replaceable: clusterReplaceable,
  import_as: importAs,
  retiring_ids: computed(nullable(list(string)), "Earlier pools that go once this one is ready."),
  resumable,
  pending,
  timeouts,
};

export type PoolAttributes = typeof attributes;
export type PoolState = StateOf<PoolAttributes>;
export type PoolReport = StateOf<typeof reported>;

export function reportOf(pool: NodePool): PoolReport {
  const report = { ...fromApi(reported, pool), ...fromApi(autoscaling, pool.autoscaling), flavor_name: pool.flavor };
  return {
    ...report,
    template: isBlank(report.template) ? null : report.template,
    // OVH leaves this out for a pool that was created without it.
    attach_floating_ips: report.attach_floating_ips ?? { enabled: false },
  };
}

/** OVH wants every part of a template, and replaces it whole. */
export function templateBody(template: PoolState["template"]): NodePoolTemplate {
  const { metadata, spec } = template ?? {};
  return {
    metadata: {
      labels: metadata?.labels ?? {},
      annotations: metadata?.annotations ?? {},
      finalizers: metadata?.finalizers ?? [],
    },
    spec: {
      taints: (spec?.taints ?? []).map((item) => ({ ...item, value: item.value ?? "" })),
      unschedulable: spec?.unschedulable ?? false,
    },
  };
}
