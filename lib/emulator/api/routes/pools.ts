import { Pool, type Node } from "../../cloud/pool";
import { createPoolSettings, updatePoolSettings } from "../../cloud/pool-settings";
import { demand, found, Refusal } from "../../cloud/refusal";
import { reportedMessage } from "../../cloud/reported-replies";
import { parseBody, poolCreation, poolUpdate, type PoolUpdate } from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

function poolOf({ cluster, parameters: { nodePoolId } }: RouteContext): Pool {
  return found(
    cluster().pools.find(({ id }) => id === nodePoolId),
    `Node pool ${nodePoolId}`,
  );
}

function nodeOf({ cluster, parameters: { nodeId } }: RouteContext): { pool: Pool; node: Node } {
  const all = cluster().pools.flatMap((pool) => pool.nodes.map((node) => ({ pool, node })));
  return found(
    all.find(({ node }) => node.id === nodeId),
    `Node ${nodeId}`,
  );
}

function describeNode({ cluster, project }: RouteContext, pool: Pool, node: Node): object {
  const inherited = { flavor: pool.settings.flavor, version: cluster().fullVersion, isUpToDate: true };
  return { ...node, ...inherited, nodePoolId: pool.id, projectId: project.serviceName };
}

function listNodes(context: RouteContext, pools: Pool[]): object[] {
  return pools.flatMap((pool) =>
    (context.query.history === "true" ? pool.deletedNodes : pool.nodes).map((node) =>
      describeNode(context, pool, node),
    ),
  );
}

function requireWritable({ cluster, behaviour }: RouteContext): void {
  if (behaviour.poolWritesWhileBusy === "refused") cluster().requireIdle();
}

function isAtWork({ status }: Pool): boolean {
  return !/^(READY|DELETING)$|ERROR$/.test(status);
}

function update(context: RouteContext, pool: Pool, request: PoolUpdate): void {
  requireWritable(context);
  if (isAtWork(pool) && context.behaviour.busyPoolRefuses === "everything") {
    throw new Refusal("busy", `Node pool ${pool.id} is not ready: its status is ${pool.status}`);
  }
  const unwanted = [...new Set(request.nodesToRemove)].map((reference) => {
    const node = pool.nodes.find(({ id, name }) => reference === id || reference === name);
    demand(node, `[nodesToRemove] The pool has no node ${reference}`);
    return node;
  });
  const shrunk = unwanted.length > 0 && { desiredNodes: pool.settings.desiredNodes - unwanted.length };
  pool.settings = updatePoolSettings(context.cluster(), pool.settings, { ...shrunk, ...request });
  context.start(pool, context.cluster().resizing(pool, unwanted));
}

export const poolRoutes: Routes = {
  "GET /kube/{kubeId}/nodepool": ({ cluster, project }) =>
    cluster().pools.map((pool) => pool.describe(project.serviceName)),
  "POST /kube/{kubeId}/nodepool": (context) => {
    const cluster = context.cluster();
    requireWritable(context);
    const takenNames = cluster.pools.map(({ settings }) => settings.name);
    const pool = new Pool(createPoolSettings(cluster, takenNames, parseBody(poolCreation, context.body)));
    cluster.pools.push(pool);
    // OVH leaves the project out of this one reply.
    const reply = pool.describe("");
    context.start(pool, cluster.resizing(pool));
    return reply;
  },
  "GET /kube/{kubeId}/nodepool/{nodePoolId}": (context) => poolOf(context).describe(context.project.serviceName),
  "PUT /kube/{kubeId}/nodepool/{nodePoolId}": (context) =>
    update(context, poolOf(context), parseBody(poolUpdate, context.body)),
  "DELETE /kube/{kubeId}/nodepool/{nodePoolId}": (context) => {
    const cluster = context.cluster();
    const pool = poolOf(context);
    requireWritable(context);
    if (isAtWork(pool) && context.behaviour.busyPoolRefuses !== "nothing") {
      throw new Refusal("busy", reportedMessage("busyPool", { status: pool.status }));
    }
    context.start(pool, {
      status: "DELETING",
      finish: async () => {
        pool.deleteNodes();
        await cluster.showNodes();
        pool.setStatus("DELETED");
        cluster.pools = cluster.pools.filter((other) => other !== pool);
      },
    });
  },
  "GET /kube/{kubeId}/nodepool/{nodePoolId}/nodes": (context) => listNodes(context, [poolOf(context)]),
  "GET /kube/{kubeId}/node": (context) => listNodes(context, context.cluster().pools),
  "GET /kube/{kubeId}/node/{nodeId}": (context) => {
    const { pool, node } = nodeOf(context);
    return describeNode(context, pool, node);
  },
  "DELETE /kube/{kubeId}/node/{nodeId}": (context) => {
    const { pool, node } = nodeOf(context);
    update(context, pool, { nodesToRemove: [node.id] });
  },
};
