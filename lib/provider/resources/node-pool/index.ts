import { randomUUID } from "node:crypto";
import { SECOND_LOOK_MS } from "../../../ovh/cluster";
import { NodePool } from "../../../ovh/model";
import { Deadline, pause } from "../../../ovh/wait";
import { sizeOrderProblem } from "../../../rules/node-pool";
import { LiveCluster } from "../../../ovh/live-cluster";
import {
  createPool,
  deletePool,
  findPool,
  poolNamed,
  poolNameTaken,
  poolReady,
  updatePool,
} from "../../operations/pools";
import { ApplyCall } from "../../../plugin/definitions";
import { Session } from "../../session";
import { isEmpty } from "../shared/changes";
import { parseImportId } from "../shared/identity";
import { fromOfficialState } from "../shared/official-state";
import { withOmissions } from "../shared/omissions";
import { reportUnfinished } from "../shared/resumable";
import { deadlineFor } from "../shared/timeouts";
import { omissions } from "./omissions";
import { changedFixedSettings, planPool, successorName } from "./plan";
import { creationBody, updateBody } from "./requests";
import { attributes, PoolAttributes, PoolState, reportOf } from "./schema";

type Call = ApplyCall<Session, PoolAttributes>;

/** Creates the pool `name`, unless there is one that `isOurs` vouches for. */
async function obtainPool(
  cluster: LiveCluster,
  name: string,
  { config, planned }: Call,
  deadline: Deadline,
  isOurs: (existing: NodePool) => boolean,
): Promise<NodePool> {
  const existing = await poolNamed(cluster, name, deadline);
  if (!existing) return createPool(cluster, { ...creationBody({ ...config, ...planned }), name }, deadline);
  if (existing.flavor === config.flavor_name && isOurs(existing)) return existing;
  throw poolNameTaken(cluster, existing, config.import_as);
}

/** The pool that the update is about: the present one, its successor, or its return after a wipe. */
async function poolToUpdate(cluster: LiveCluster, prior: PoolState, call: Call, deadline: Deadline): Promise<NodePool> {
  const { config, planned } = call;
  if (changedFixedSettings(prior, config).length > 0) {
    const isOurs = ({ id }: NodePool): boolean => config.name === null || (prior.retiring_ids ?? []).includes(id);
    return obtainPool(cluster, config.name ?? successorName(prior, config), call, deadline, isOurs);
  }
  const present = await findPool(cluster, prior.id);
  if (planned.id === undefined && (!present || present.status === "DELETING")) {
    return obtainPool(cluster, prior.name, call, deadline, () => true);
  }
  if (present) return present;
  throw new Error(`Node pool "${prior.name}" no longer exists. Apply again, with refresh, to create it.`);
}

/** A pool that is taken for gone loses its place in state. */
async function secondLook(cluster: LiveCluster, id: string, session: Session): Promise<NodePool | undefined> {
  if (!(await cluster.summary.get())) return undefined;
  await pause(SECOND_LOOK_MS, session.stopped);
  return findPool(cluster, id);
}

async function regionOf(cluster: LiveCluster, known: string | null | undefined): Promise<string | undefined> {
  return known ?? (await cluster.summary.get())?.region;
}

export const nodePool = withOmissions<PoolAttributes>(omissions, {
  description:
    "A node pool. A change that OVH cannot make in place brings up a new pool before it deletes the old one. " +
    "Import it as `<service_name>/<kube_id>/<id>`.",
  attributes,

  validate({ min_nodes, desired_nodes, max_nodes }, diagnostics) {
    const problem = sizeOrderProblem({ min_nodes, desired_nodes, max_nodes });
    if (problem) diagnostics.error("Sizes out of order", `${problem}.`, [problem.split(" ")[0]]);
  },

  observe(state, session) {
    for (const id of [state.id, ...(state.retiring_ids ?? [])]) session.memory.trackedIds.add(id);
  },

  async read(state, { session }) {
    const cluster = session.cluster(state);
    // If a successor was deleted by hand, the pool that it was to replace carries on.
    const ids = [state.id, ...(state.retiring_ids ?? [])];
    for (const [index, id] of ids.entries()) {
      const pool = (await findPool(cluster, id)) ?? (await secondLook(cluster, id, session));
      if (!pool) continue;
      const retiring = ids.slice(index + 1);
      const region = await regionOf(cluster, state.region);
      return { ...reportOf(pool), region, retiring_ids: retiring.length > 0 ? retiring : null };
    }
    return null;
  },

  plan: planPool,
  planDestroy: (state, { session }) => session.memory.nameReuse.planDestroy(state.id),

  async create(call) {
    const { session, config } = call;
    const deadline = deadlineFor("create", config, session);
    const cluster = session.cluster(config);
    const region = await regionOf(cluster, config.region);
    // Naming it here, as OVH would, lets a lost reply be traced.
    const name = config.name ?? config.name_prefix ?? `nodepool-${randomUUID()}`;
    const created = await obtainPool(cluster, name, call, deadline, () => false);
    call.checkpoint({ ...reportOf(created), region, pending: "create" });
    try {
      return { ...reportOf(await poolReady(cluster, created.id, deadline)), pending: null };
    } catch (error) {
      return reportUnfinished(error, call);
    }
  },

  async update(prior, call) {
    const { session, config, planned } = call;
    const deadline = deadlineFor("update", config, session);
    const cluster = session.cluster(prior);
    const pool = await poolToUpdate(cluster, prior, call, deadline);
    const retiring = [prior.id, ...(prior.retiring_ids ?? [])].filter((id) => id !== pool.id);
    if (pool.id !== prior.id) call.checkpoint({ ...reportOf(pool), retiring_ids: retiring, pending: "update" });

    // A wipe may leave a pool with no nodes, which even the autoscaler's pool must get back.
    const wasEmptied = planned.id === undefined && pool.desiredNodes === 0;
    const leaveSize = planned.autoscale && pool.autoscale && !wasEmptied;
    const body = updateBody(reportOf(pool), { ...config, ...planned, ...(leaveSize && { desired_nodes: null }) });
    if (!isEmpty(body)) {
      call.checkpoint({ pending: "update" });
      await updatePool(cluster, pool, body, deadline);
    }

    const mustWait = prior.pending !== null || planned.id === undefined || !isEmpty(body);
    const ready = mustWait ? await poolReady(cluster, pool.id, deadline) : pool;
    for (const id of retiring) await deletePool(cluster, id, deadline);
    return reportOf(ready);
  },

  async delete(state, { session }) {
    const deadline = deadlineFor("delete", state, session);
    for (const id of [...(state.retiring_ids ?? []), state.id]) await deletePool(session.cluster(state), id, deadline);
  },

  import: (id) => parseImportId(id, "service_name", "kube_id", "id"),

  movedFrom: {
    typeName: "ovh_cloud_project_kube_nodepool",
    convert: (stored, { diagnostics }) => fromOfficialState(attributes, stored, diagnostics),
  },
});
