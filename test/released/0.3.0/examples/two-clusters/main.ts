// Argo CD in one cluster deploys to another, and keeps its access when that one is rotated.
// With your OVH_* variables, or those of `kubecreds emulator`:
//   npx cdktf deploy --app "npx tsx examples/two-clusters/main.ts"
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { App, TerraformStack } from "cdktf";
import { ArgoCdClusterSecret, Cluster, KubeconfigReset, OvhKubeProvider } from "cdktf-kubecreds";

const app = new App();
const stack = new TerraformStack(app, "two-clusters");

new OvhKubeProvider(stack, "ovh");
// Unprotected, so that they can be destroyed. Leave the protection on for clusters that matter.
const prod = new Cluster(stack, "prod", { name: "kubecreds-prod", region: "GRA11", deletionProtection: false });
const tools = new Cluster(stack, "tools", { name: "kubecreds-tools", region: "GRA11", deletionProtection: false });
new KubeconfigReset(stack, "rotate", { cluster: prod }); // terraform taint ovhkube_kubeconfig_reset.rotate

new NamespaceV1(stack, "app", { provider: prod.connect().kubernetes, metadata: { name: "app" } });
new NamespaceV1(stack, "argocd", { provider: tools.connect().kubernetes, metadata: { name: "argocd" } });

// Writes the Secret argocd/cluster-prod in `tools`. Install Argo CD there, and it finds `prod`.
new ArgoCdClusterSecret(stack, "argo", {
  connection: prod.connect(),
  consumer: tools.connect(),
  clusterName: "prod",
  managedNamespaces: ["app"],
});

app.synth();
