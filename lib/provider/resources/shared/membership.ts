import { Refusal } from "../../../plugin/diagnostics";
import { bool, optional } from "../../../plugin/schema";
import { knownParts, Planned } from "../../../plugin/values";
import { existingCluster } from "../../lookups/target";
import { Session } from "../../session";

export const clusterReplaceable = optional(
  bool,
  "Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, " +
    "such a plan is refused, as it would delete this from a cluster that may be staying.",
);

interface Address {
  readonly service_name: string;
  readonly kube_id: string;
}

interface MemberPlan {
  readonly session: Session;
  readonly config: Planned<{ cluster_replaceable: boolean | null }>;
  readonly prior: Address | null;
  readonly planned: Planned<Address>;
}

/** Terraform deletes a pool or a setting from its old cluster before it tries the new one, so that one must be real. */
export async function checkCluster({ session, config, prior, planned }: MemberPlan): Promise<void> {
  const { service_name, kube_id } = knownParts(planned);
  if (prior && prior.service_name === service_name && prior.kube_id === kube_id) return;
  if (service_name && kube_id) {
    const address = { service_name, kube_id };
    if (!session.cluster(address).memory.created) await existingCluster(address, session);
    return;
  }

  // A cluster in this state has had its own say, deletion protection included.
  if (!prior || config.cluster_replaceable === true || session.memory.trackedIds.has(prior.kube_id)) return;
  const old = session.cluster(prior);
  if (!(await old.summary.get())) return;
  throw new Refusal(
    "The cluster is unknown until apply",
    `This plan would delete this from cluster ${await old.title()}, which is running and is not in this state, ` +
      "without knowing where it goes. If that cluster has left the state by mistake, import it with the id " +
      `"${prior.service_name}/${prior.kube_id}". Otherwise apply what gives the new id first, with -target. If another ` +
      "provider is replacing the cluster, set replaceable in Cluster.fromAttributes (cluster_replaceable in HCL).",
    ["kube_id"],
  );
}
