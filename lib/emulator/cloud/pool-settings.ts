import { randomUUID } from "node:crypto";
import type { Behaviour } from "../behaviour";
import { flavors, zonesOf } from "./catalogue";
import type { Plan } from "./cluster-settings";
import { demand } from "./refusal";
import { reportedMessage } from "./reported-replies";
import type { PoolCreation, PoolUpdate } from "./schemas";

/** What a pool's creation and updates decide. */
export interface PoolSettings {
  readonly name: string;
  readonly flavor: string;
  readonly antiAffinity: boolean;
  readonly monthlyBilled: boolean;
  readonly availabilityZones: string[];
  /** Absent until a request has given it. */
  readonly attachFloatingIps?: { enabled: boolean };
  readonly autoscale: boolean;
  readonly autoscaling: NonNullable<PoolUpdate["autoscaling"]>;
  readonly template: NonNullable<PoolUpdate["template"]>;
  readonly desiredNodes: number;
  readonly minNodes: number;
  readonly maxNodes: number;
}

/** What a pool's rules need to know of its cluster. */
export interface PoolParent {
  readonly region: string;
  readonly plan: Plan;
  readonly behaviour: Behaviour;
  readonly settings: { readonly disablePublicNetworking: boolean };
}

const antiAffinityLimit = 5;

function clamp(size: number, { minNodes, maxNodes }: Pick<PoolSettings, "minNodes" | "maxNodes">): number {
  return Math.min(Math.max(size, minNodes), maxNodes);
}

/** Checks an update, and returns the settings after it. */
export function updatePoolSettings(parent: PoolParent, current: PoolSettings, update: PoolUpdate): PoolSettings {
  const { minNodes = current.minNodes, maxNodes = current.maxNodes } = update;
  const keepsSize = parent.behaviour.omittedDesiredNodes === "kept";
  const { desiredNodes = keepsSize ? current.desiredNodes : clamp(1, { minNodes, maxNodes }) } = update;
  const floatingIps = update.attachFloatingIps?.enabled ?? current.attachFloatingIps?.enabled;
  demand(minNodes <= maxNodes, `minNodes (${minNodes}) is above maxNodes (${maxNodes})`);
  demand(
    minNodes <= desiredNodes && desiredNodes <= maxNodes,
    `desiredNodes (${desiredNodes}) must be between minNodes (${minNodes}) and maxNodes (${maxNodes})`,
  );
  demand(
    !current.antiAffinity || desiredNodes <= antiAffinityLimit,
    `A pool with antiAffinity has at most ${antiAffinityLimit} nodes`,
  );
  demand(!floatingIps || parent.plan === "standard", "[attachFloatingIps] Only the standard plan has floating IPs");
  demand(!floatingIps || !parent.settings.disablePublicNetworking, "[attachFloatingIps] Public networking is disabled");
  return {
    ...current,
    minNodes,
    maxNodes,
    desiredNodes,
    attachFloatingIps: floatingIps === undefined ? undefined : { enabled: floatingIps },
    autoscale: update.autoscale ?? current.autoscale,
    autoscaling: { ...current.autoscaling, ...update.autoscaling },
    template: update.template ?? current.template,
  };
}

function checkName(name: string, takenNames: string[], behaviour: Behaviour): void {
  const startsWell = behaviour.poolNameLeadingDigit === "accepted" || !/^\d/.test(name);
  demand(startsWell && /^[a-z\d]([a-z\d-]{0,49}[a-z\d])?$/.test(name), reportedMessage("badPoolName", { name }));
  demand(
    behaviour.duplicatePoolNames === "accepted" || !takenNames.includes(name),
    `[name] A node pool named "${name}" already exists`,
  );
}

function checkZones(asked: string[], region: string): void {
  const zones = zonesOf(region);
  demand(zones.length === 0 || asked.length > 0, reportedMessage("missingZone"));
  if (zones.length === 0) demand(asked.length === 0, `[availabilityZones] ${region} has no zones to choose from`);
  else demand(asked.length === 1 && zones.includes(asked[0]), `[availabilityZones] Give one of ${zones.join(", ")}`);
}

/** Checks a new pool, and gives every omitted field OVH's default. */
export function createPoolSettings(parent: PoolParent, takenNames: string[], request: PoolCreation): PoolSettings {
  const { flavorName, name = `nodepool-${randomUUID()}`, minNodes = 0, maxNodes = 100 } = request;
  const availabilityZones = request.availabilityZones ?? [];
  checkName(name, takenNames, parent.behaviour);
  checkZones(availabilityZones, parent.region);
  demand(
    flavors.some((flavor) => flavor.name === flavorName),
    `[flavorName] Flavor "${flavorName}" does not exist in ${parent.region}`,
  );
  const asked = request.desiredNodes;
  const takenAsGiven = asked !== undefined && parent.behaviour.desiredNodesOutOfBounds === "refused";
  const desiredNodes = takenAsGiven ? asked : clamp(asked ?? 1, { minNodes, maxNodes });
  const defaults: PoolSettings = {
    name,
    flavor: flavorName,
    antiAffinity: request.antiAffinity ?? false,
    monthlyBilled: request.monthlyBilled ?? false,
    availabilityZones,
    autoscale: false,
    autoscaling: {
      scaleDownUtilizationThreshold: 0.5,
      scaleDownUnneededTimeSeconds: 600,
      scaleDownUnreadyTimeSeconds: 1200,
    },
    template: { metadata: { annotations: {}, finalizers: [], labels: {} }, spec: { taints: [], unschedulable: false } },
    desiredNodes,
    minNodes,
    maxNodes,
  };
  return updatePoolSettings(parent, defaults, { ...request, desiredNodes });
}
