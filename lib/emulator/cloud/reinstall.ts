import type { Cluster } from "./cluster";
import type { Operations } from "./operations";
import type { Pool } from "./pool";

/**
 * Reinstalls the nodes of the pools that a reset has marked, one node at a time. Together they last as long as one
 * operation. If the cluster is to be READY before its nodes, each pool gets an operation of its own.
 */
export async function reinstallNodes(cluster: Cluster, operations: Operations, route: string): Promise<void> {
  const pools = cluster.pools.filter(({ status }) => status === "REDEPLOYING");
  const nodeMs = operations.durationMs / pools.flatMap(({ nodes }) => nodes).length;
  const reinstall = (pool: Pool): Promise<void> =>
    cluster.reinstallation.runExclusive(async () => {
      for (const node of pool.nodes) {
        if (!pool.takeDown(node)) continue;
        await Promise.all([cluster.showNodes(), operations.pause(nodeMs)]);
        pool.bringBack(node);
        await cluster.showNodes();
      }
    });

  if (cluster.behaviour.readyBeforeNodes) {
    // The nodes must not all look READY between the cluster's operation and the pools'.
    const first = pools.find(({ nodes }) => nodes.length > 0);
    first?.takeDown(first.nodes[0]);
    for (const pool of pools) operations.start(route, pool, { status: pool.status, finish: () => reinstall(pool) });
    return;
  }
  for (const pool of pools) {
    await reinstall(pool);
    if (pool.status === "REDEPLOYING") pool.setStatus("READY");
  }
}
