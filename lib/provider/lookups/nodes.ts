import { bool, computed, list, object, string } from "../../plugin/schema";
import { fromApi } from "../resources/shared/api-names";
import { poolByName, poolName } from "./mirrors";
import { dataSource } from "./target";

const node = {
  id: computed(string, "The node's id."),
  name: computed(string, "Its name in Kubernetes."),
  flavor: computed(string, "Its flavor."),
  instance_id: computed(string, "The Public Cloud instance that it runs on."),
  node_pool_id: computed(string, "Its pool."),
  project_id: computed(string, "Its project."),
  status: computed(string, "Such as `READY`."),
  version: computed(string, "Its Kubernetes version."),
  is_up_to_date: computed(bool, "Whether it runs the latest patch."),
  created_at: computed(string, "When it was created."),
  updated_at: computed(string, "When it last changed."),
  deployed_at: computed(string, "When it was last installed."),
};

const outputs = { nodes: computed(list(object(node)), "The nodes.") };

export const nodesData = dataSource("All the nodes of a cluster.", outputs, async ({ api }) =>
  fromApi(outputs, { nodes: await api.listNodes() }),
);

export const nodePoolNodesData = dataSource(
  "The nodes of one pool.",
  { ...poolName, ...outputs },
  async (cluster, { name }) => {
    const pool = await poolByName(cluster, name);
    return fromApi(outputs, { nodes: await cluster.api.listPoolNodes(pool.id) });
  },
);
