import { Deadline } from "../../../ovh/wait";
import { LiveCluster } from "../../../ovh/live-cluster";
import { ApplyCall, Resource } from "../../../plugin/definitions";
import { Attributes, computed, ConfigOf, StateOf, string } from "../../../plugin/schema";
import { Session } from "../../session";
import { isEmpty, unmet } from "./changes";
import { inCluster, parseImportId, planProject, restoreAfter } from "./identity";
import { checkCluster, clusterReplaceable } from "./membership";
import { fromOfficialState } from "./official-state";
import { cleared, withOmissions } from "./omissions";
import { pending } from "./resumable";
import { deadlineFor, timeouts } from "./timeouts";

/** Something that a cluster has at most one of, and that is written whole. */
export interface ClusterSetting<A extends Attributes> {
  readonly description: string;
  readonly officialType: string;
  readonly attributes: A;
  /** Undefined when the cluster has none. */
  get(cluster: LiveCluster): Promise<StateOf<A> | undefined>;
  put(cluster: LiveCluster, wanted: ConfigOf<A>, deadline: Deadline): Promise<void>;
  clear(cluster: LiveCluster, deadline: Deadline): Promise<void>;
}

const common = {
  ...inCluster,
  id: computed(string, "The cluster's id."),
  restore_after: restoreAfter,
  cluster_replaceable: clusterReplaceable,
  pending,
  timeouts,
};
type Common = typeof common;

export function settingResource<A extends Attributes>(setting: ClusterSetting<A>): Resource<Session, Common> {
  const attributes = { ...common, ...setting.attributes };

  async function write(
    prior: StateOf<Common> | null,
    call: ApplyCall<Session, Common>,
  ): Promise<Partial<StateOf<Common>>> {
    const { session, config, planned } = call;
    const cluster = session.cluster(config);
    const deadline = deadlineFor(prior ? "update" : "create", config, session);
    if (!prior) cluster.memory.claimedSettings.add(setting.officialType);

    const actual = await setting.get(cluster);
    const wanted = { ...config, ...planned };
    if (!actual || !isEmpty(unmet(setting.attributes, actual, wanted))) {
      if (prior) call.checkpoint({ pending: "update" });
      await setting.put(cluster, wanted as ConfigOf<A>, deadline);
    } else if (prior?.pending) {
      await cluster.ready(deadline);
    }
    return { id: config.kube_id };
  }

  const optionals = Object.keys(setting.attributes).filter((name) => setting.attributes[name].optional);
  return withOmissions<Common>(Object.fromEntries(optionals.map((name) => [name, cleared])), {
    description: `${setting.description} Import it as \`<service_name>/<kube_id>\`.`,
    attributes,

    async read(state, { session }) {
      const cluster = session.cluster(state);
      const actual = await cluster.unlessGone(() => setting.get(cluster));
      return actual ? { ...actual, id: state.kube_id } : null;
    },

    async plan(call) {
      planProject(call);
      await checkCluster(call);
      call.planned.pending = null;
    },

    // A creation that fails is not saved: repeating it writes only what is still missing.
    create: (call) => write(null, call),
    update: write,

    async delete(state, { session }) {
      const cluster = session.cluster(state);
      if (!(await cluster.unlessGone(() => setting.get(cluster)))) return;
      if (cluster.memory.claimedSettings.has(setting.officialType)) return;
      await setting.clear(cluster, deadlineFor("delete", state, session));
    },

    import: (id) => parseImportId(id, "service_name", "kube_id"),
    movedFrom: {
      typeName: setting.officialType,
      convert: (stored, { diagnostics }) => fromOfficialState<Common>(attributes, stored, diagnostics),
    },
  });
}
