import { Token } from "cdktf";
import { IConstruct } from "constructs";

const CLUSTER_KEY = Symbol.for("cdktf-kubecreds/cluster-key");
type Connection = IConstruct & { readonly host: string; [CLUSTER_KEY]?: string };

/** Notes which cluster a connection leads to, since each stack has a connection of its own. */
export function noteCluster(connection: Connection, cluster: IConstruct & { readonly kubeId: string }): void {
  connection[CLUSTER_KEY] = Token.isUnresolved(cluster.kubeId) ? cluster.node.path : cluster.kubeId;
}

/** Equal for two connections if synth can tell that they lead to one cluster. */
export function clusterKey(connection: Connection): string {
  return connection[CLUSTER_KEY] ?? connection.host;
}
