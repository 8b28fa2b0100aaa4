import { App, TerraformStack, TerraformVariable } from "cdktf";
import { ClusterConnection, NutanixCredentials, NutanixCsi } from "cdktf-kubecreds";

// CLUSTER_KUBECONFIG=cluster.yaml npx cdktf deploy --app "npx tsx examples/nutanix-csi/main.ts"
// Give the variables as TF_VAR_prism_endpoint and so on. To rotate, change TF_VAR_prism_password and deploy again.
const kubeconfig = process.env.CLUSTER_KUBECONFIG;
if (!kubeconfig) throw new Error("Set CLUSTER_KUBECONFIG to the kubeconfig file of the workload cluster.");

const app = new App();
const stack = new TerraformStack(app, "nutanix-csi");
const variable = (name: string, sensitive = false): string =>
  new TerraformVariable(stack, name, { type: "string", sensitive }).stringValue;

const credentials = new NutanixCredentials(stack, "nutanix", {
  prismCentral: { username: variable("prism_username"), password: variable("prism_password", true) },
});

new NutanixCsi(stack, "csi", {
  connection: ClusterConnection.fromKubeconfig(stack, "workload", { path: kubeconfig }),
  credentials,
  prism: { kind: "central", endpoint: variable("prism_endpoint") },
  storageContainer: variable("storage_container"),
  // The absolute path of a copy of chart 3.7.1, for sites that cannot reach Nutanix's repository.
  chart: { name: process.env.NUTANIX_CSI_CHART },
});

app.synth();
