import { isDeepStrictEqual } from "node:util";
import { refuseDuplicate } from "../../operations/cluster-creation";
import { compareVersions } from "../../operations/upgrade";
import { PlanCall } from "../../../plugin/definitions";
import { Refusal } from "../../../plugin/diagnostics";
import { Fields, knownParts, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import { planProject } from "../shared/identity";
import { checkCreation, checkUpdate } from "./feasibility";
import { announcePatch } from "./patch-trigger";
import {
  checkPrivateCreation,
  refusePrivateChange,
  warnOfIgnoredRouting,
  warnOfPublicSuccessor,
} from "./private-networking";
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
  else await planUpdate(prior, call);
  warnOfIgnoredRouting(call);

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

async function planCreation(call: Call): Promise<void> {
  const { session, planned } = call;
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

  checkPrivateCreation(call);
  await checkCreation(call);
  await checkName(call);
}

/** Terraform plans the new cluster next, as a creation, and that checks all but the name. */
async function planReplacement(prior: ClusterState, call: Call): Promise<void> {
  const { session, planned, replacing } = call;
  if (planned.deletion_protection !== false) {
    throw protectionRefusal(prior, `as ${[...replacing].join(" and ")} changed`, "To keep it, undo that change.");
  }
  warnOfPublicSuccessor(prior, call);
  session.memory.cluster(prior.id).successorRegion = knownParts(planned).region;
  await checkName(call);
}

async function checkName({ session, config, prior, planned }: Call): Promise<void> {
  const { service_name, region } = knownParts(planned);
  const { name } = config;
  if (!service_name || !region || name === UNKNOWN || config.allow_duplicate_name) return;
  await refuseDuplicate(session, service_name, { name, region, predecessorId: prior?.id, address: config.import_as });
}

async function planUpdate(prior: ClusterState, call: Call): Promise<void> {
  const { planned } = call;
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
  refusePrivateChange(prior, call);
  await checkUpdate(prior, call);
  announcePatch(prior, call);
  planned.pending = null;
}
