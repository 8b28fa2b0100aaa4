import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { MAX_POOL_NAME_LENGTH } from "../../../rules/node-pool";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { fulfils, planFields } from "../../../plugin/planning";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { livePools, poolNameTaken } from "../../operations/pools";
import { Session } from "../../session";
import { planProject } from "../shared/identity";
import { checkCluster } from "../shared/membership";
import { checkFloatingIps, checkNewPool, checkSettings, plannedCluster } from "./feasibility";
import { attributes, fixed, PoolAttributes, PoolState } from "./schema";

type Call = PlanCall<Session, PoolAttributes>;
type FixedName = keyof typeof fixed;

const SUFFIX = /-[0-9a-f]{5}$/;

export function changedFixedSettings(prior: PoolState, config: Record<FixedName, unknown>): FixedName[] {
  return (Object.keys(fixed) as FixedName[]).filter((name) => !fulfils(fixed[name], prior[name], config[name]));
}

/** The same inputs give the same name, so a run that was killed finds the pool that it had started. */
export function successorName(prior: PoolState, config: Record<FixedName, unknown>): string {
  const settings = JSON.stringify([prior.id, Object.keys(fixed).map((name) => config[name as FixedName])]);
  const suffix = `-${createHash("sha256").update(settings).digest("hex").slice(0, 5)}`;
  return (prior.name_prefix ?? prior.name.replace(SUFFIX, "")).slice(0, MAX_POOL_NAME_LENGTH - suffix.length) + suffix;
}

export async function planPool(call: Call): Promise<void> {
  const { session, prior, config, planned, replacing } = call;
  planProject(call);
  await checkCluster(call);
  await checkFloatingIps(call);
  planned.retiring_ids = null;
  if (!prior) return planCreation(call);
  if (replacing.size > 0) {
    // The creation, which Terraform plans next, no longer knows which cluster the pool comes from.
    const region = config.region === null ? session.memory.cluster(prior.kube_id).successorRegion : undefined;
    const anew = { ...planFields(attributes, null, config), service_name: planned.service_name } as Call["planned"];
    if (region) await checkNewPool({ ...call, planned: anew }, region);
    return;
  }

  planned.pending = null;
  planSize(prior, call);
  const changed = changedFixedSettings(prior, config);
  if (changed.length > 0) await planSuccessor(prior, changed, call);
  else if (!isDeepStrictEqual(planned, prior)) checkSettings(call, prior.region);
  if (config.restore_after !== null && config.restore_after !== prior.restore_after) planned.id = UNKNOWN;
}

async function planCreation(call: Call): Promise<void> {
  const { config, planned } = call;
  const cluster = plannedCluster(call);
  await checkNewPool(call, knownParts(planned).region ?? (await cluster?.summary.get())?.region);
  await checkName(call, config.name ?? config.name_prefix);
}

async function checkName(call: Call, name: unknown): Promise<void> {
  const { session, prior, config } = call;
  const cluster = plannedCluster(call);
  if (!cluster || typeof name !== "string") return;
  const twin = (await livePools(cluster)).find((pool) => pool.name === name && pool.status !== "DELETING");
  if (!twin || twin.id === prior?.id || prior?.retiring_ids?.includes(twin.id)) return;
  const refusal = poolNameTaken(cluster, twin, config.import_as);
  if (prior || !session.memory.trackedIds.has(twin.id)) throw refusal;
  session.memory.nameReuse.planCreation(twin.id, refusal);
}

function planSize(prior: PoolState, { config, planned }: Call): void {
  // The autoscaler owns the size.
  if (planned.autoscale === true && prior.autoscale) planned.desired_nodes = prior.desired_nodes;
  const boundsMove = planned.min_nodes !== prior.min_nodes || planned.max_nodes !== prior.max_nodes;
  if (config.desired_nodes === null && boundsMove) planned.desired_nodes = UNKNOWN;
}

async function planSuccessor(prior: PoolState, changed: FixedName[], call: Call): Promise<void> {
  const { config, planned, diagnostics } = call;
  const isCertain = changed.some((name) => isWhollyKnown(config[name]));
  if (isCertain && config.name === prior.name) {
    throw new Refusal(
      "The new pool needs another name",
      `A change of ${changed.join(" and ")} brings up a new pool beside "${prior.name}" before that one is deleted. ` +
        "Change name too, or leave it out.",
      ["name"],
    );
  }
  planned.id = UNKNOWN;
  if (config.name === null) planned.name = UNKNOWN;
  await checkNewPool(call, prior.region);
  await checkName(call, config.name);
  diagnostics.warn(
    "A node pool will be replaced",
    `As ${changed.join(" and ")} ${isCertain ? "changed" : "may change"}, a new pool comes up first, and then pool ` +
      `"${prior.name}" and its nodes are deleted.`,
  );
}
