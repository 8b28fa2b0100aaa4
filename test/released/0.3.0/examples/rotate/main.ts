// A cluster whose credentials can be rotated, and which can be wiped, in one deploy.
// `npm run demo` runs it against the emulator. With your own OVH_* variables, `npx cdktf deploy` runs it against OVH.
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { Cluster, ClusterAccess, ClusterReset, KubeconfigReset, OvhKubeProvider } from "cdktf-kubecreds";

const app = new App();
const stack = new TerraformStack(app, "rotate");

new OvhKubeProvider(stack, "ovh");
// Unprotected, so that it can be wiped and destroyed. Leave the protection on for a cluster that matters.
const cluster = new Cluster(stack, "demo", { name: "kubecreds-demo", region: "GRA11", deletionProtection: false });
cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: 1 });

new KubeconfigReset(stack, "rotate", { cluster }); // terraform taint ovhkube_kubeconfig_reset.rotate
new ClusterReset(stack, "wipe", { cluster }); // terraform taint ovhkube_reset.wipe

const connection = cluster.connect();
const namespace = new NamespaceV1(stack, "namespace", { provider: connection.kubernetes, metadata: { name: "app" } });
new ConfigMapV1(stack, "settings", {
  provider: connection.kubernetes,
  metadata: { name: "settings", namespace: namespace.metadata.name },
  data: { greeting: process.env.GREETING ?? "hello" },
});
new Release(stack, "app", {
  provider: connection.helm,
  name: "app",
  namespace: namespace.metadata.name,
  chart: path.join(__dirname, "chart"),
});
new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "edit" }); // each rotation replaces its token

// No admin key is in state. For a kubeconfig, run `kubecreds kubeconfig`.
new TerraformOutput(stack, "kube_id", { value: cluster.kubeId });

app.synth();
