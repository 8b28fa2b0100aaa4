import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { knownParts } from "../../../plugin/values";
import { planIn, POOL_LIMITS, zonesIn } from "../../../rules/catalogue";
import { sizeOrderProblem } from "../../../rules/node-pool";
import { LiveCluster } from "../../../ovh/live-cluster";
import { Session } from "../../session";
import { notOnOffer } from "../shared/catalogue";
import { PoolAttributes, SIZE_DEFAULTS } from "./schema";

type Call = PlanCall<Session, PoolAttributes>;

/** Refuses a new pool that OVH would refuse, since by then Terraform may have deleted the old pool or cluster. */
export async function checkNewPool(call: Call, region: string | undefined): Promise<void> {
  const { config, planned, diagnostics } = call;
  await checkFlavor(call, region);
  checkSettings(call, region);

  const zones = region === undefined ? undefined : zonesIn(region);
  const named = knownParts(config).availability_zones;
  const chosen = named === null ? (knownParts(planned).availability_zones ?? []) : named;
  if (zones?.length === 0 && named?.length) {
    notOnOffer(diagnostics, "availability_zones", `${region} has no zones. Leave availability_zones out.`);
  } else if (zones?.length && chosen && (chosen.length !== 1 || !zones.includes(chosen[0]))) {
    const detail = `A pool in ${region} needs exactly one of ${zones.join(", ")}, and availability_zones is`;
    notOnOffer(diagnostics, "availability_zones", `${detail} ${JSON.stringify(chosen)}.`);
  }
}

/** Checks what can change in place, with the bounds that the pool has, or will get, where none are configured. */
export function checkSettings({ config, planned, diagnostics }: Call, region: string | undefined): void {
  const wanted = knownParts(planned);
  const min_nodes = wanted.min_nodes ?? (config.min_nodes === null ? SIZE_DEFAULTS.min_nodes : undefined);
  const max_nodes = wanted.max_nodes ?? (config.max_nodes === null ? SIZE_DEFAULTS.max_nodes : undefined);
  const desired_nodes = wanted.autoscale ? undefined : knownParts(config).desired_nodes;
  const problem = sizeOrderProblem({ min_nodes, desired_nodes, max_nodes });
  if (problem) diagnostics.error("Sizes out of order", `${problem}.`, [problem.split(" ")[0]]);

  const limit = (name: string, size: number | undefined, most: number, when = ""): void => {
    if (size && size > most) notOnOffer(diagnostics, name, `${name} is ${size}, and may be at most ${most}${when}.`);
  };
  limit("min_nodes", min_nodes, POOL_LIMITS.minNodes);
  limit("max_nodes", max_nodes, POOL_LIMITS.nodes);
  if (wanted.anti_affinity) {
    limit("min_nodes", min_nodes, POOL_LIMITS.antiAffinityNodes, " with anti_affinity");
    limit("desired_nodes", wanted.desired_nodes, POOL_LIMITS.antiAffinityNodes, " with anti_affinity");
  }
  if (wanted.attach_floating_ips?.enabled && region && planIn(region) === "free") {
    const detail = `Floating IPs need the standard plan, which ${region} lacks. Leave attach_floating_ips out.`;
    notOnOffer(diagnostics, "attach_floating_ips", detail);
  }
}

export async function checkFloatingIps(call: Call): Promise<void> {
  const wantsThem = knownParts(call.planned).attach_floating_ips?.enabled;
  if (!wantsThem || call.prior?.attach_floating_ips?.enabled) return;
  const cluster = await plannedCluster(call)?.summary.get();
  if (!cluster?.disablePublicNetworking) return;
  const detail = `Cluster ${cluster.id} was created with disable_public_networking. Leave attach_floating_ips out.`;
  throw new Refusal("No floating IPs in a private cluster", detail, ["attach_floating_ips"]);
}

/** The pool's cluster, if that exists already. */
export function plannedCluster({ session, planned }: Call): LiveCluster | undefined {
  const { service_name, kube_id } = knownParts(planned);
  return service_name && kube_id ? session.cluster({ service_name, kube_id }) : undefined;
}

async function checkFlavor(call: Call, region: string | undefined): Promise<void> {
  const { service_name, flavor_name } = knownParts(call.planned);
  if (!service_name || !flavor_name) return;
  const cluster = plannedCluster(call);
  const flavors = cluster
    ? await cluster.api.flavors()
    : region && (await call.session.project(service_name).api.flavors(region));
  if (!flavors) return;

  const available = flavors.filter(({ state }) => state !== "unavailable").map(({ name }) => name);
  if (available.includes(flavor_name)) return;
  const detail = `The cluster's region does not offer "${flavor_name}" now. It offers: ${available.join(", ")}.`;
  throw new Refusal("Unavailable flavor", detail, ["flavor_name"]);
}
