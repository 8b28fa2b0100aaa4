import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import * as k from "../../lib";

/** The same stack as python-twin.py. */
export function synthTwin(outdir: string) {
  const app = new App({ outdir, skipValidation: true });
  const stack = new TerraformStack(app, "twin");
  const secret = new TerraformVariable(stack, "secret", { type: "string", sensitive: true }).stringValue;

  new k.OvhKubeProvider(stack, "ovh", { endpoint: "ovh-eu" });
  const cluster = new k.Cluster(stack, "prod", {
    region: "GRA11",
    deletionProtection: false,
    timeouts: { create: "1h" },
  });
  const template = {
    metadata: { labels: { myRole: "gpu" } },
    spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] },
  };
  cluster.addNodePool("gpu", { flavorName: "b3-8", template });
  cluster.setOidc({ issuerUrl: "https://login.invalid", clientId: "kubectl" });
  cluster.setIpRestrictions({ ips: ["192.0.2.0/24"] });
  new k.KubeconfigReset(stack, "rotate", { cluster, rotateAfter: "90d", triggers: { leaver: "jo" } });
  new k.ClusterReset(stack, "wipe", { cluster });
  new TerraformOutput(stack, "region", { value: cluster.region });

  const connection = cluster.connect();
  const tools = k.Cluster.fromAttributes(stack, "tools", { kubeId: "6f1c2a9e-0b1d-4c55-9a57-3d2f8e7c4b10" }).connect();
  const other = k.ClusterConnection.fromCredentials(stack, "eks", {
    host: "https://eks.invalid",
    clusterCaCertificate: secret,
    token: secret,
  });

  const ci = new k.ClusterAccess(stack, "ci", { connection, namespace: "app" });
  ci.allowRead("pods").allow(["patch"], "deployments", { names: ["web"] });
  new TerraformOutput(stack, "ci_kubeconfig", { value: ci.kubeconfig });
  new k.ArgoCdClusterSecret(stack, "argo", {
    connection,
    consumer: tools,
    clusterName: "prod",
    managedNamespaces: ["app"],
  });
  const objects = [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "app" }, data: { my_key: "b" } },
  ];
  new k.Manifests(stack, "objects", { connection: other, objects });

  const workspace = new k.UserWorkspace(stack, "jo", {
    connection,
    username: "jo",
    namespacePrefix: "user-",
    allowCidr: "10.0.0.0/8",
    parts: [k.WorkspacePart.podSecurity({ warn: "baseline" })],
    oidc: { issuerUrl: "https://login.invalid", clientId: "ood" },
  });
  new TerraformOutput(stack, "user", { value: workspace.kubeconfigUser });

  const credentials = new k.NutanixCredentials(stack, "nutanix", {
    prismCentral: { username: "csi", password: secret },
  });
  new k.NutanixCsi(stack, "csi", {
    connection: other,
    credentials,
    prism: { kind: "central", endpoint: "prism.invalid" },
    storageClasses: [
      { type: "volume", storageContainer: "fast" },
      { type: "volume", name: "snake", storageContainer: "a", isDefault: true, parameters: { my_key: "b" } },
      { type: "file", nfsServer: "nfs.invalid", nfsPath: "/camel" },
    ],
  });
  const requests = [{ name: "machine-api", secretRef: { namespace: "machine-api", name: "nutanix" } }];
  new k.OpenShiftCredentials(stack, "openshift", { connection: other, credentials, requests });

  app.synth();
}
