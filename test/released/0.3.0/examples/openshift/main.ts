import * as path from "node:path";
import { App, TerraformStack, TerraformVariable } from "cdktf";
import { ClusterConnection, NutanixCredentials, NutanixCsi, OpenShiftCredentials } from "cdktf-kubecreds";

// CLUSTER_KUBECONFIG=cluster.yaml npx cdktf deploy --app "npx tsx examples/openshift/main.ts"
// Give the variables as TF_VAR_prism_endpoint and so on. To rotate, change TF_VAR_prism_password and deploy again.
// On a cluster that has these Secrets already, read "Take over an installed cluster" in docs/openshift.md first.
const kubeconfig = process.env.CLUSTER_KUBECONFIG;
if (!kubeconfig) throw new Error("Set CLUSTER_KUBECONFIG to the kubeconfig file of the OpenShift cluster.");

const app = new App();
const stack = new TerraformStack(app, "openshift");
const variable = (name: string, sensitive = false): string =>
  new TerraformVariable(stack, name, { type: "string", sensitive }).stringValue;

const connection = ClusterConnection.fromKubeconfig(stack, "cluster", { path: kubeconfig });
const credentials = new NutanixCredentials(stack, "nutanix", {
  prismCentral: { username: variable("prism_username"), password: variable("prism_password", true) },
});

new OpenShiftCredentials(stack, "components", {
  connection,
  credentials,
  requestsDirectory: path.join(__dirname, "requests"),
  upgradeableTo: process.env.OPENSHIFT_UPGRADEABLE_TO,
});

// On OpenShift an operator installs the CSI driver, so only its Secret and storage class are ours.
new NutanixCsi(stack, "csi", {
  connection,
  credentials,
  prism: { kind: "central", endpoint: variable("prism_endpoint") },
  storageContainer: variable("storage_container"),
  namespace: "openshift-cluster-csi-drivers",
  createNamespace: false,
  secretName: "ntnx-pc-secret",
  chart: { install: false },
});

app.synth();
