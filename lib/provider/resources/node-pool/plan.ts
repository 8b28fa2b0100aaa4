import { createHash } from "node:crypto";
import { MAX_POOL_NAME_LENGTH } from "../../../rules/node-pool";
import { fulfils } from "../../../plugin/comparison";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import { planProject } from "../shared/identity";
import { fixed, PoolAttributes, PoolState } from "./schema";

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
  const { prior, config, planned, replacing } = call;
  planProject(call);
  planned.retiring_ids = null;
  if (!prior) return checkFlavor(call);
  if (replacing.size > 0) return;

  planned.pending = null;
  planSize(prior, call);
  if (config.restore_after !== null && config.restore_after !== prior.restore_after) planned.id = UNKNOWN;
  const changed = changedFixedSettings(prior, config);
  if (changed.length > 0) await planSuccessor(prior, changed, call);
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
  await checkFlavor(call);
  diagnostics.warn(
    "A node pool will be replaced",
    `As ${changed.join(" and ")} ${isCertain ? "changed" : "may change"}, a new pool comes up first, and then pool ` +
      `"${prior.name}" and its nodes are deleted.`,
  );
}

async function checkFlavor({ session, planned }: Call): Promise<void> {
  const { service_name, kube_id, region, flavor_name } = knownParts(planned);
  if (!service_name || !flavor_name) return;
  const flavors = kube_id
    ? await session.cluster({ service_name, kube_id }).api.flavors()
    : region && (await session.project(service_name).api.flavors(region));
  if (!flavors) return;

  const available = flavors.filter(({ state }) => state !== "unavailable").map(({ name }) => name);
  if (available.includes(flavor_name)) return;
  const detail = `The cluster's region does not offer "${flavor_name}" now. It offers: ${available.join(", ")}.`;
  throw new Refusal("Unavailable flavor", detail, ["flavor_name"]);
}
