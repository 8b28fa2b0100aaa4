// Kubeconfigs to hand out instead of the admin one. With your OVH_* variables, or those of `kubecreds emulator`:
//   npx cdktf deploy --app "npx tsx examples/scoped-access/main.ts"
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { Cluster, ClusterAccess, KubeconfigReset, OvhKubeProvider } from "cdktf-kubecreds";

const app = new App();
const stack = new TerraformStack(app, "scoped-access");

new OvhKubeProvider(stack, "ovh");
// Unprotected, so that it can be destroyed. Leave the protection on for a cluster that matters.
const cluster = new Cluster(stack, "demo", { name: "kubecreds-access", region: "GRA11", deletionProtection: false });
new KubeconfigReset(stack, "rotate", { cluster }); // a rotation also replaces both accounts

const connection = cluster.connect();
new NamespaceV1(stack, "app", { provider: connection.kubernetes, metadata: { name: "app" } });

// To revoke this one alone: npx kubecreds revoke ci
const ci = new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });

// Lasts a week. A deploy in the second half of that week renews it.
const deployer = new ClusterAccess(stack, "deployer", { connection, namespace: "app", tokenLifetimeSeconds: 604_800 })
  .allowRead("pods", "pods/log", "deployments")
  .allow("patch", "deployments");

// terraform -chdir=cdktf.out/stacks/scoped-access output -raw ci_kubeconfig
new TerraformOutput(stack, "ci_kubeconfig", { value: ci.kubeconfig });
new TerraformOutput(stack, "deployer_kubeconfig", { value: deployer.kubeconfig });
new TerraformOutput(stack, "deployer_expires_at", { value: deployer.serviceAccountToken.expiresAt });

app.synth();
