// A cluster with a pool, a Helm release and three scoped kubeconfigs, and one more in each of OTHER_STACKS.
import { fileURLToPath } from "node:url";
import helm from "@cdktf/provider-helm/lib/release/index.js";
import { App, TerraformStack } from "cdktf";
import { Cluster, ClusterAccess, KubeconfigReset, OvhKubeProvider } from "cdktf-kubecreds";

const app = new App();
const stack = new TerraformStack(app, "main");
new OvhKubeProvider(stack, "ovh");
const cluster = new Cluster(stack, "prod", { region: "GRA11" });
cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: 2 });
new KubeconfigReset(stack, "rotate", { cluster });

const connection = cluster.connect();
const chart = fileURLToPath(new URL("../../examples/rotate/chart", import.meta.url));
new helm.Release(stack, "app", { name: "app", chart, wait: false });
for (const id of ["ci", "monitoring", "team"])
  new ClusterAccess(stack, id, { connection, namespace: "default", role: "view" });

for (const name of process.env.OTHER_STACKS.match(/\S+/g) ?? []) {
  const team = new TerraformStack(app, name);
  new OvhKubeProvider(team, "ovh");
  new ClusterAccess(team, name, { connection: cluster.connect(team), namespace: "default", role: "view" });
}
app.synth();
