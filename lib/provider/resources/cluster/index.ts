import { describeCluster, LiveCluster } from "../../../ovh/live-cluster";
import { ClusterCreation, isFailedStatus } from "../../../ovh/model";
import { whenFree } from "../../../ovh/operations/sending";
import { messageOf } from "../../../plugin/diagnostics";
import { Fields } from "../../../plugin/values";
import { createCluster } from "../../operations/cluster-creation";
import { Session } from "../../session";
import { toApi } from "../shared/api-names";
import { isEmpty, unmet } from "../shared/changes";
import { parseImportId } from "../shared/identity";
import { fromOfficialState } from "../shared/official-state";
import { withOmissions } from "../shared/omissions";
import { reportUnfinished } from "../shared/resumable";
import { deadlineFor } from "../shared/timeouts";
import { customization } from "./customization";
import { omissions } from "./omissions";
import { isJustTakenOver } from "./patch-trigger";
import { planCluster } from "./plan";
import { protectedClusters, protectionRefusal } from "./protection";
import { attributes, ClusterAttributes, ClusterState, reportOf, settings } from "./schema";
import { currentKubeconfig, noKubeconfig } from "./stored-kubeconfig";
import { updateCluster } from "./update";

function liveCluster(state: ClusterState, session: Session): LiveCluster {
  return session.cluster({ service_name: state.service_name, kube_id: state.id });
}

export const cluster = withOmissions<ClusterAttributes>(omissions, {
  description: "A Managed Kubernetes cluster. Import it as `<service_name>/<kube_id>`.",
  attributes,

  validate(config, diagnostics) {
    for (const name of ["nodes_subnet_id", "load_balancers_subnet_id"] as const) {
      if (config[name] && config.private_network_id === null) {
        diagnostics.error("No private network", `${name} needs private_network_id.`, [name]);
      }
    }
    const plugins = config.customization_apiserver?.admissionplugins;
    const clash = plugins?.enabled?.find((plugin) => plugins.disabled?.includes(plugin));
    if (clash) diagnostics.error("Plugin both on and off", `List ${clash} only once.`, ["customization_apiserver"]);
  },

  observe(state, session) {
    session.memory.trackedIds.add(state.id);
    protectedClusters.remember(state, session);
  },

  async read(state, { session, diagnostics }) {
    const live = liveCluster(state, session);
    const found = await live.summary.get();
    if (!found) {
      protectedClusters.forget(state, session);
      return null;
    }
    // An upgrade may change the policy for a moment. If it stopped there, the next apply must still restore it.
    const report = { ...reportOf(found), ...(state.pending && { update_policy: state.update_policy }) };
    if (!state.store_kubeconfig) return report;
    try {
      return { ...report, ...(await currentKubeconfig(live, state.kubeconfig)) };
    } catch (error) {
      if (found.status === "READY") throw error;
      diagnostics.warn("Kubeconfig not refreshed", `Cluster ${state.id} is ${found.status}. ${messageOf(error)}`);
      return report;
    }
  },

  plan: planCluster,

  planDestroy(state, { session }) {
    if (state.deletion_protection) {
      const reason = "as it is being destroyed or has left the code";
      throw protectionRefusal(state, reason, "If it only has a new name, move it.");
    }
    session.memory.nameReuse.planDestroy(state.id);
  },

  async create(call) {
    const { session, config, planned, notes, diagnostics } = call;
    const deadline = deadlineFor("create", config, session);
    const serviceName = session.serviceName(config.service_name);
    const customized = toApi<object>(customization, config);
    const creation = {
      ...toApi<ClusterCreation>(settings, config),
      ...(!isEmpty(customized) && { customization: customized }),
    };
    const created = await createCluster(session, serviceName, creation, deadline);
    call.checkpoint({ ...reportOf(created), pending: "create" });
    const { kube_proxy_mode, private_network_id, ip_allocation_policy } = config;
    notes.requested = { kube_proxy_mode, private_network_id, ip_allocation_policy } as Fields;

    const live = session.cluster({ service_name: serviceName, kube_id: created.id });
    try {
      const report = reportOf(await live.ready(deadline));
      for (const [name, asked] of Object.entries(unmet(settings, report, config))) {
        const got = JSON.stringify(report[name as keyof typeof settings]);
        if (asked)
          diagnostics.warn(`OVH did not keep ${name}`, `Asked for ${JSON.stringify(asked)}, got ${got}.`, [name]);
      }
      return { ...report, ...(planned.store_kubeconfig && (await currentKubeconfig(live, null))), pending: null };
    } catch (error) {
      return reportUnfinished(error, call);
    }
  },

  async update(prior, call) {
    const { session, config, planned, notes } = call;
    const deadline = deadlineFor("update", config, session);
    const live = liveCluster(prior, session);
    // Saved first, so that protection can be lifted from a cluster that will never be ready.
    call.checkpoint({ deletion_protection: planned.deletion_protection });

    if (prior.pending === "update") await live.settle(deadline);
    else if (prior.pending) await live.ready(deadline);
    // An object that is partly unknown in the plan is sent as configured.
    const wanted = { ...config, ...planned } as Partial<ClusterState>;
    if (isJustTakenOver(prior, notes)) wanted.patch_trigger = null;
    await updateCluster(live, prior, wanted, deadline, () => call.checkpoint({ pending: "update" }));

    const kubeconfig = planned.kubeconfig === undefined ? await currentKubeconfig(live, prior.kubeconfig) : {};
    const report = reportOf(await live.api.get());
    notes.wasUpdated = true;
    return { ...report, ...kubeconfig };
  },

  async delete(state, { session }) {
    const deadline = deadlineFor("delete", state, session);
    const live = liveCluster(state, session);
    const before = await live.api.find();
    if (before?.status !== "DELETING") await whenFree(deadline, live, () => live.unlessGone(() => live.api.delete()));
    await deadline.poll(`cluster ${state.id} to be deleted`, async (saw) => {
      const now = await live.api.find();
      saw(describeCluster(now));
      if (now && isFailedStatus(now.status) && now.status !== before?.status) {
        throw new Error(`Cluster ${state.id} went into status ${now.status} while it was being deleted.`);
      }
      return now ? undefined : true;
    });
    protectedClusters.forget(state, session);
  },

  import(id, session) {
    const { service_name, kube_id } = parseImportId(id, "service_name", "kube_id");
    return { service_name, id: kube_id, store_kubeconfig: session.importsKubeconfig };
  },

  movedFrom: {
    typeName: "ovh_cloud_project_kube",
    // The deprecated `customization` repeats `customization_apiserver`, which refresh reads from OVH.
    convert: (stored, { session: { importsKubeconfig }, diagnostics }) => ({
      ...fromOfficialState(attributes, { ...stored, customization: null }, diagnostics),
      ...(!importsKubeconfig && noKubeconfig),
      store_kubeconfig: importsKubeconfig,
    }),
  },
});
