import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformOutput, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import type * as Library from "../../lib";
import { chartFiles, credentialsFile } from "../nutanix/fixtures";
import { customResourceDefinition } from "../nutanix/live-cluster";
import { SITE_TEMPLATE } from "../workspace/support";

const ACCOUNT_TEMPLATE = `---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: builder }, imagePullSecrets: [{ name: $IMAGE_PULL_SECRET }] }
---
{ apiVersion: v1, kind: ServiceAccount, metadata: { name: runner } }
`;

/** The files that `addEveryConstruct` reads, for a scratch folder. */
export const EVERY_CONSTRUCT_FILES = {
  ...Object.fromEntries(Object.entries(chartFiles("3.7.1")).map(([name, text]) => [`csi/${name}`, text])),
  "platform/Chart.yaml": "apiVersion: v2\nname: platform\nversion: 1.0.0\n",
  "platform/crds/sets.yaml": JSON.stringify(customResourceDefinition("clusterresourcesets")),
  "platform/templates/mirror.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: { name: mirror, namespace: kube-public }
spec:
  replicas: 0
  selector: { matchLabels: { app: mirror } }
  template: { metadata: { labels: { app: mirror } }, spec: { containers: [{ name: mirror, image: mirror }] } }
`,
  credentials: credentialsFile("central", "a", "    prismElements: [{ name: pe, username: u, password: b }]\n"),
  "docker.json": '{ "auths": {} }',
  "site.yaml": SITE_TEMPLATE + ACCOUNT_TEMPLATE,
};

/** One of each construct that puts something in a cluster. `lib` may be an earlier release. */
export function addEveryConstruct(
  lib: typeof Library,
  connection: Library.IClusterConnection,
  folder: string,
  pullSecret = "registry",
  scope: Construct = TerraformStack.of(connection),
) {
  const ci = new lib.ClusterAccess(scope, "ci", { connection, namespace: "default", role: "view" }).allowRead(
    "secrets",
  );
  new lib.ClusterAccess(scope, "nightly", { connection, clusterWide: true, role: "view", tokenLifetimeSeconds: 86400 });
  const dependsOn = [new Release(scope, "platform", { name: "platform", chart: `${folder}/platform`, wait: false })];
  const link = { connection, consumer: connection, clusterName: "self", namespace: "kube-public" };
  new lib.IstioRemoteSecret(scope, "istio", link);
  new lib.LinkerdRemoteSecret(scope, "linkerd", {
    ...link,
    controlPlaneNamespace: "kube-public",
    mirrorDeployment: "mirror",
    dependsOn,
  });
  new lib.ArgoCdClusterSecret(scope, "argo", link);
  new lib.ClusterApiKubeconfigSecret(scope, "capi", link);

  const site = {
    connection,
    namespacePrefix: "user-",
    allowCidr: "fd00::/64",
    imagePullSecret: { name: pullSecret, dockerConfigPath: `${folder}/docker.json` },
    parts: [lib.WorkspacePart.templates(`${folder}/site.yaml`)],
    variables: { NOTE: "hello", PODS: "7" },
  };
  new lib.WorkspaceRoles(scope, "roles", { connection });
  const bootstrap = new lib.WorkspaceBootstrapAccount(scope, "bootstrap", site);
  new lib.UserWorkspace(scope, "jo", { ...site, username: "jo" });

  const credentials = lib.NutanixCredentials.fromFile(scope, "nutanix", { path: folder });
  const csi = {
    credentials,
    prism: { kind: "element", endpoint: "pe.example.com" },
    storageContainer: "pool",
  } as const;
  new lib.NutanixCsi(scope, "csi", { ...csi, connection, chart: { name: `${folder}/csi` } });
  const clusterSelector = { matchLabels: { csi: "nutanix" } };
  new lib.NutanixCsi(scope, "fleet", { ...csi, clusterResourceSet: { connection, clusterSelector, dependsOn } });
  new lib.OpenShiftCredentials(scope, "openshift", {
    connection,
    credentials,
    requests: [{ name: "machine-api", secretRef: { namespace: "machine-api", name: "nutanix" } }],
    createNamespaces: ["machine-api"],
  });
  new TerraformOutput(scope, "ci-kubeconfig", { value: ci.kubeconfig });
  new TerraformOutput(scope, "bootstrap-kubeconfig", { value: bootstrap.kubeconfig });
}
