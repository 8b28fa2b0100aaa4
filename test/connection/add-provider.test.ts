import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { TerraformResource, TerraformStack } from "cdktf";
import { Cluster, ClusterConnection } from "../../lib";
import { refusal, stackWithCluster, synthesize } from "../support/synthesis";
import { kubectlManifest, KubectlProvider } from "./kubectl-provider";

function addKubectl(stack, connection: ClusterConnection, alias?: string) {
  const provider = new KubectlProvider(stack, alias ?? "kubectl", {
    ...connection.providerSettings,
    loadConfigFile: false,
    alias,
  });
  connection.addProvider(provider);
  return provider;
}

test.each([
  [undefined, "kubectl"],
  ["east", "kubectl.east"],
])("with the alias %s, a resource that names no provider is contents of the cluster", (alias, provider) => {
  const { stack, cluster } = stackWithCluster();
  new TerraformResource(stack, "version", { terraformResourceType: "kubectl_server_version" });
  addKubectl(stack, cluster.connect(), alias);
  expect(synthesize(stack).resource.kubectl_server_version.version).toMatchObject({
    provider,
    lifecycle: { replace_triggered_by: [`ovhkube_connection.${cluster.connect().helm.alias}.contents`] },
  });
});

test("with two clusters, each resource follows its own provider, and one that names none is refused", () => {
  const { stack, cluster } = stackWithCluster();
  const staging = new Cluster(stack, "staging", { region: "GRA11" }).connect();
  addKubectl(stack, cluster.connect());
  const provider = addKubectl(stack, staging, "test");
  kubectlManifest(stack, "issuer", {}, { provider }).addOverride("ignore_fields", ["spec.replicas"]);
  expect(synthesize(stack).resource.kubectl_manifest.issuer.ignore_fields).toEqual([
    "spec.replicas",
    expect.stringContaining(`ovhkube_connection.${staging.helm.alias}.after_wipe`),
  ]);

  kubectlManifest(stack, "lost", {});
  expect(refusal(() => synthesize(stack))).toContain("main/lost: has no provider, and could mean any of");
});

test("a second Kubernetes provider leaves the connection's own as the default", () => {
  const { stack, cluster } = stackWithCluster();
  const connection = cluster.connect();
  const { exec: _none, ...settings } = connection.providerSettings;
  connection.addProvider(new KubernetesProvider(stack, "lenient", { ...settings, alias: "lenient" }));
  new NamespaceV1(stack, "app", { metadata: { name: "app" } });
  expect(synthesize(stack).resource.kubernetes_namespace_v1.app.provider).toBe(connection.kubernetes.fqn);
});

test.each([
  ["no settings", (stack) => new KubectlProvider(stack, "kubectl", {}), "does not have the credentials of main/prod"],
  [
    "another cluster's settings",
    (stack) =>
      new KubectlProvider(stack, "kubectl", new Cluster(stack, "b", { region: "GRA11" }).connect().providerSettings),
    "does not have the credentials of main/prod",
  ],
  [
    "another stack",
    (stack) => new KubectlProvider(new TerraformStack(stack.node.root, "other"), "kubectl", {}),
    "belongs to another stack",
  ],
])("a provider with %s is refused", (_fault, providerIn, message) => {
  const { stack, cluster } = stackWithCluster();
  expect(refusal(() => cluster.connect().addProvider(providerIn(stack)))).toContain(`/kubectl: ${message}`);
});

test("a connection to a kubeconfig has the provider load that file, and no other", () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "add-provider-"));
  const file = path.join(folder, "config");
  const clusters = [{ name: "a", cluster: { server: "https://a.invalid" } }];
  fs.writeFileSync(file, JSON.stringify({ clusters, contexts: [{ name: "a", context: { cluster: "a" } }] }));
  const { stack } = stackWithCluster();
  addKubectl(stack, ClusterConnection.fromKubeconfig(stack, "file", { path: file, context: "a" }));
  fs.rmSync(folder, { recursive: true });

  expect(synthesize(stack).provider.kubectl).toEqual([
    { config_path: file, config_context: "a", host: "https://a.invalid", load_config_file: true },
  ]);
});
