import { failedStatusError, LiveCluster, orNotFound } from "../../ovh/live-cluster";
import { isFailedStatus, NodePool, NodePoolCreation, NodePoolUpdate } from "../../ovh/model";
import { sendOnce, whenFree, WriteTarget } from "../../ovh/operations/sending";
import { Deadline } from "../../ovh/wait";
import { Refusal } from "../../plugin/diagnostics";
import { nameTaken } from "../name-reuse";

function poolOf({ api, settleMs }: LiveCluster, poolId: string): WriteTarget {
  return { api, settleMs, poolId };
}

function describePool(pool: NodePool | undefined): string {
  if (!pool) return "OVH does not show the pool";
  return `pool "${pool.name}" is ${pool.status}, with ${pool.currentNodes} of ${pool.desiredNodes} nodes`;
}

export async function livePools(cluster: LiveCluster): Promise<NodePool[]> {
  const pools = (await cluster.unlessGone(() => cluster.api.listPools())) ?? [];
  return pools.filter(({ status }) => status !== "DELETED");
}

/** Undefined only when the cluster's list confirms it: a new pool answers 404 for a while. */
export async function findPool(cluster: LiveCluster, id: string): Promise<NodePool | undefined> {
  const pool = await orNotFound(cluster.api.getPool(id));
  if (pool) return pool.status === "DELETED" ? undefined : pool;
  return (await livePools(cluster)).find((listed) => listed.id === id);
}

export function poolNameTaken({ api }: LiveCluster, pool: NodePool, address: unknown): Refusal {
  const importId = `${api.serviceName}/${api.kubeId}/${pool.id}`;
  const description = `Cluster ${api.kubeId} has a pool named "${pool.name}"`;
  return nameTaken("This pool exists already", { importId, description }, address, "choose another name");
}

/** The pool that holds a name, after waiting for one that is on its way out. */
export async function poolNamed(cluster: LiveCluster, name: string, deadline: Deadline): Promise<NodePool | undefined> {
  const { pool } = await deadline.poll(`the old pool "${name}" to be deleted`, async (saw) => {
    const found = (await livePools(cluster)).find((listed) => listed.name === name);
    saw(describePool(found));
    return found?.status === "DELETING" ? undefined : { pool: found };
  });
  return pool;
}

export async function createPool(
  cluster: LiveCluster,
  creation: NodePoolCreation & { name: string },
  deadline: Deadline,
): Promise<NodePool> {
  await cluster.ready(deadline);
  return sendOnce(deadline, cluster, {
    description: `the new pool "${creation.name}"`,
    send: () => cluster.api.createPool(creation),
    findEffect: async () => (await livePools(cluster)).find(({ name }) => name === creation.name),
  });
}

export async function updatePool(
  cluster: LiveCluster,
  pool: NodePool,
  update: NodePoolUpdate,
  deadline: Deadline,
): Promise<void> {
  await whenFree(deadline, poolOf(cluster, pool.id), () => cluster.api.updatePool(pool.id, update));
  if (update.desiredNodes !== undefined) return;
  // Nothing promises that an omitted size is left alone. If it fell back to the default, undo that at once.
  const { desiredNodes, minNodes } = await cluster.api.getPool(pool.id);
  if (desiredNodes !== pool.desiredNodes && desiredNodes <= Math.max(minNodes, 1)) {
    await whenFree(deadline, poolOf(cluster, pool.id), () =>
      cluster.api.updatePool(pool.id, { desiredNodes: pool.desiredNodes }),
    );
  }
}

/** The status may lag behind a resize, so the node count must agree too. */
export function poolReady(cluster: LiveCluster, id: string, deadline: Deadline): Promise<NodePool> {
  const expectedBy = deadline.now() + cluster.settleMs;
  return deadline.poll(`node pool ${id} to be READY`, async (saw) => {
    const isExpected = deadline.now() > expectedBy;
    const pool = await findPool(cluster, id);
    saw(describePool(pool));
    if (!pool && isExpected) throw new Error(`Node pool ${id} has disappeared.`);
    if (pool && isFailedStatus(pool.status)) throw failedStatusError(`Node pool "${pool.name}"`, pool.status);
    if (pool?.status !== "READY") return undefined;
    const hasItsNodes = pool.autoscale ? pool.currentNodes >= pool.minNodes : pool.currentNodes === pool.desiredNodes;
    return hasItsNodes ? pool : undefined;
  });
}

export async function deletePool(cluster: LiveCluster, id: string, deadline: Deadline): Promise<void> {
  const before = await findPool(cluster, id);
  if (!before) return;
  if (before.status !== "DELETING") {
    await whenFree(deadline, poolOf(cluster, id), () => cluster.unlessGone(() => cluster.api.deletePool(id)));
  }
  await deadline.poll(`node pool "${before.name}" to be deleted`, async (saw) => {
    const pool = await findPool(cluster, id);
    saw(describePool(pool));
    if (pool && isFailedStatus(pool.status) && pool.status !== before.status) {
      throw failedStatusError(`Node pool "${pool.name}"`, pool.status);
    }
    return pool ? undefined : true;
  });
}
