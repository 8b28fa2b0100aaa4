import { isDeepStrictEqual } from "node:util";
import { LiveCluster } from "../../ovh/live-cluster";
import { existingCluster, target } from "../lookups/target";
import { Resource } from "../../plugin/definitions";
import { Refusal } from "../../plugin/diagnostics";
import { bool, computed, defaulted, optional, StateOf, string } from "../../plugin/schema";
import { knownParts, UNKNOWN } from "../../plugin/values";
import { isCheck, REQUEST_VARIABLE } from "../../rules/reset-request";
import { Session } from "../session";
import { planProject } from "./shared/identity";

const KEPT = "kept";

const publicFacts = {
  host: computed(string, "The API server's URL."),
  cluster_ca_certificate: computed(string, "The CA certificate, as PEM."),
  ca_fingerprint: computed(
    string,
    "The CA's SHA-256. Refresh keeps it current, and it is unknown while a reset is planned.",
  ),
};

const attributes = {
  ...target,
  managed: defaulted(
    bool,
    false,
    "Whether `kube_id` comes from the cluster's own resource in this state, so that an unknown id means a new cluster.",
  ),
  after_rotation: optional(string, "The `reset_id` of the cluster's `ovhkube_kubeconfig_reset`."),
  after_wipe: optional(string, "The `reset_id` of the cluster's `ovhkube_reset`."),
  planning_service_name: computed(string, "The project to use in the plan phase."),
  planning_kube_id: computed(string, "The cluster to use in the plan phase: the one that holds the contents now."),
  contents: computed(
    string,
    "For `replace_triggered_by`. Always `kept`, but unknown when this very plan empties the cluster.",
  ),
  ...publicFacts,
};

async function readPublicFacts(cluster: LiveCluster): Promise<StateOf<typeof publicFacts>> {
  const { host, clusterCaCertificate, caFingerprint } = await cluster.kubeconfig.get();
  return { host, cluster_ca_certificate: clusterCaCertificate, ca_fingerprint: caFingerprint };
}

/** The command's check must show what is pending apart from a new CA, so it plans with the CA that state has. */
function keepsStoredCa(): boolean {
  return isCheck(process.env[REQUEST_VARIABLE]);
}

export const connection: Resource<Session, typeof attributes> = {
  description:
    "Tells the ephemeral kubeconfig which cluster to open in each phase, and tells the cluster's contents when they " +
    "are lost. It writes nothing to OVH and stores no secret.",
  attributes,

  // Never null: the contents of a deleted cluster can be forgotten only while the connection still names it.
  async read(state, { session }) {
    const planning = { planning_service_name: state.service_name, planning_kube_id: state.kube_id };
    if (keepsStoredCa()) return planning;
    const cluster = session.cluster(state);
    const status = (await cluster.summary.get())?.status;
    return status === "READY" ? { ...planning, ...(await readPublicFacts(cluster)) } : planning;
  },

  async plan(call) {
    const { session, prior, planned } = call;
    planProject(call);
    call.diagnostics.list.push(...session.memory.hiddenWarnings.splice(0));
    const { service_name, kube_id, managed, after_rotation, after_wipe } = knownParts(planned);
    const address = service_name && kube_id ? { service_name, kube_id } : undefined;
    if (prior && !address && !managed) {
      throw new Refusal(
        "The cluster is unknown until apply",
        "Its contents cannot be refreshed without knowing where they are. Apply what gives the id first, with -target. " +
          "If this plan replaces the cluster, set `replaceable` in `Cluster.fromAttributes` (in HCL, `managed`).",
        ["kube_id"],
      );
    }

    const holder = prior && managed ? prior : planned;
    planned.planning_service_name = holder.service_name;
    planned.planning_kube_id = holder.kube_id;
    // A constant, so that a connection that is tainted or edited can never look like a loss.
    planned.contents = after_wipe === undefined || (managed && kube_id === undefined) ? UNKNOWN : KEPT;

    if (!address || after_rotation === undefined || after_wipe === undefined) {
      planned.cluster_ca_certificate = planned.ca_fingerprint = UNKNOWN;
      if (!address || after_wipe === undefined) planned.host = UNKNOWN;
    } else if (!isDeepStrictEqual(planned, prior) && !(prior?.kube_id === kube_id && keepsStoredCa())) {
      Object.assign(planned, await readPublicFacts(await existingCluster(address, session)));
    }
  },

  // By now every input is known, so Terraform's second plan has left nothing to compute.
  create: async () => ({}),
  update: async () => ({}),
  delete: async () => undefined,
};
