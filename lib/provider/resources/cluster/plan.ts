import { isDeepStrictEqual } from "node:util";
import { refuseDuplicate } from "../../operations/cluster-creation";
import { compareVersions } from "../../operations/upgrade";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { Fields, knownParts, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import { planProject } from "../shared/identity";
import { protectedClusters, protectionRefusal } from "./protection";
import { ClusterAttributes, ClusterState } from "./schema";
import { noKubeconfig } from "./stored-kubeconfig";

type Call = PlanCall<Session, ClusterAttributes>;

export async function planCluster(call: Call): Promise<void> {
  const { prior, planned, replacing } = call;
  planProject(call);
  if (prior) keepOverriddenSettings(prior, call);

  if (!prior) await planCreation(call);
  else if (replacing.size > 0) await planReplacement(prior, call);
  else planUpdate(prior, call);

  if (planned.store_kubeconfig === false) Object.assign(planned, noKubeconfig);
  else if (!prior?.kubeconfig || !prior.kubeconfig_attributes || planned.store_kubeconfig === UNKNOWN) {
    planned.kubeconfig = planned.kubeconfig_attributes = UNKNOWN;
  }
}

/** Asking again for what OVH answered differently the first time would rebuild the cluster on every apply. */
function keepOverriddenSettings(prior: ClusterState, { config, planned, replacing, notes, diagnostics }: Call): void {
  const requested = (notes.requested ?? {}) as Fields;
  for (const name of replacing) {
    if (!isDeepStrictEqual(requested[name], config[name])) continue;
    replacing.delete(name);
    if (prior[name] !== null) Object.assign(planned, { [name]: prior[name] });
    diagnostics.warn(
      `OVH did not keep ${name}`,
      `The configuration asks for ${JSON.stringify(config[name])}, as it did at creation, but cluster ${prior.id} has ` +
        `${JSON.stringify(prior[name])}. It is left as it is. Configure that value, or taint the cluster to build it again.`,
      [name],
    );
  }
}

async function planCreation({ session, planned }: Call): Promise<void> {
  const wanted = knownParts(planned);
  const tainted =
    wanted.deletion_protection && !wanted.allow_duplicate_name && protectedClusters.recall(wanted, session);
  if (tainted) {
    throw protectionRefusal(
      tainted,
      "as it is tainted, is being replaced, or has a new address",
      "To keep it, untaint it or move it.",
    );
  }

  const { service_name, region } = wanted;
  if (!service_name || !region) return;
  const regions = await session.project(service_name).regions.get();
  if (!regions.includes(region)) {
    const detail = `Project ${service_name} has no Kubernetes region "${region}". It has: ${regions.join(", ")}.`;
    throw new Refusal("Unknown region", detail, ["region"]);
  }
}

async function planReplacement(prior: ClusterState, { session, config, planned, replacing }: Call): Promise<void> {
  if (planned.deletion_protection !== false) {
    throw protectionRefusal(prior, `as ${[...replacing].join(" and ")} changed`, "To keep it, undo that change.");
  }
  // Creation checks this too, but by then the old cluster would be gone.
  const { service_name, region, allow_duplicate_name } = knownParts(planned);
  if (service_name && region && typeof config.name === "string" && !allow_duplicate_name) {
    await refuseDuplicate(session, service_name, { name: config.name, region });
  }
}

function planUpdate(prior: ClusterState, { planned }: Call): void {
  const wanted = knownParts(planned);
  if (wanted.version && compareVersions(wanted.version, prior.version) < 0) {
    throw new Refusal(
      "A cluster cannot be downgraded",
      `Cluster ${prior.id} runs ${prior.version}, and version is ${wanted.version}. Raise it, or leave it out.`,
      ["version"],
    );
  }
  for (const name of ["plan", "nodes_subnet_id"] as const) {
    if (!wanted[name] || wanted[name] === (prior[name] ?? (name === "plan" ? "free" : null))) continue;
    throw new Refusal(
      `OVH cannot change ${name}`,
      `Cluster ${prior.id} has ${JSON.stringify(prior[name])}, and the configuration asks for "${wanted[name]}". ` +
        "Undo the change, or create another cluster.",
      [name],
    );
  }
  planned.pending = null;
}
