import { Release } from "@cdktf/provider-helm/lib/release";
import { Manifest } from "@cdktf/provider-kubernetes/lib/manifest";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import {
  Fn,
  TerraformDataSource,
  TerraformHclModule,
  TerraformOutput,
  TerraformResource,
  TerraformStack,
  TerraformVariable,
} from "cdktf";
import { Cluster } from "../../lib";
import { refusal, stackWithCluster, synthesize, warningsOf } from "../support/synthesis";

const namespace = { metadata: { name: "app" } };

test("a resource with no provider is bound to the only connection, and keeps its own lifecycle", () => {
  const { stack, cluster } = stackWithCluster();
  const lifecycle = { replaceTriggeredBy: ["terraform_data.mine"], ignoreChanges: ["version"] };
  new Release(stack, "app", { name: "app", chart: "chart", lifecycle });
  const { alias } = cluster.connect().helm;

  expect(synthesize(stack).resource.helm_release.app).toMatchObject({
    provider: `helm.${alias}`,
    lifecycle: {
      ignore_changes: ["version"],
      replace_triggered_by: ["terraform_data.mine", `ovhkube_connection.${alias}.contents`],
    },
  });
});

test.each([
  ["main/second/Connection", (stack) => new Cluster(stack, "second", { region: "GRA11" }).connect()],
  ["the stack's own kubernetes provider", (stack) => new KubernetesProvider(stack, "own")],
])("a resource with no provider is refused if it could also mean %s", (other, declare) => {
  const { stack, cluster } = stackWithCluster();
  cluster.connect();
  declare(stack);
  new NamespaceV1(stack, "app", namespace);
  expect(refusal(() => synthesize(stack))).toContain(
    `main/app: has no provider, and could mean any of: main/prod/Connection, ${other}.`,
  );
});

test("a resource of another provider is not reinstalled after a wipe", () => {
  const { stack, cluster } = stackWithCluster();
  cluster.connect();
  new NamespaceV1(stack, "app", { ...namespace, provider: new KubernetesProvider(stack, "own", { alias: "own" }) });
  expect(synthesize(stack).resource.kubernetes_namespace_v1.app).not.toHaveProperty("lifecycle");
});

test("Helm 3 gets its cluster as one object, at a pinned version", () => {
  const { stack, cluster } = stackWithCluster();
  cluster.connect();
  const { provider, terraform } = synthesize(stack);
  expect(provider.helm[0].kubernetes).toMatchObject({ client_key: expect.stringMatching(/^\$\{ephemeral\./) });
  expect(terraform.required_providers.helm.version).toMatch(/^3\.\d+\.\d+$/);
});

test("kubernetes_manifest gets a warning, but only on a cluster that the stack creates", () => {
  const { stack, cluster } = stackWithCluster();
  const existing = Cluster.fromAttributes(stack, "existing", { kubeId: "abc" });
  const [early, fine] = [cluster, existing].map(
    (target, index) => new Manifest(stack, `manifest${index}`, { provider: target.connect().kubernetes, manifest: {} }),
  );
  synthesize(stack);

  expect(warningsOf(early)).toEqual([expect.stringMatching(/needs the API server during plan.*new Manifests\(/)]);
  expect(warningsOf(fine)).toEqual([]);
});

describe("replaceable", () => {
  const official = (stack) =>
    new TerraformResource(stack, "kube", { terraformResourceType: "ovh_cloud_project_kube" }).getStringAttribute("id");

  test.each([
    ["a resource", official],
    ["a module", (stack) => new TerraformHclModule(stack, "kube", { source: "a/b/c" }).getString("id")],
  ])("takes the id of %s", (_source, idIn) => {
    const { stack } = stackWithCluster();
    const { kubernetes } = Cluster.fromAttributes(stack, "old", { kubeId: idIn(stack), replaceable: true }).connect();
    expect(synthesize(stack).resource.ovhkube_connection[kubernetes.alias!].managed).toBe(true);
  });

  test.each([
    ["typed", () => "abc"],
    ["a variable", (stack) => new TerraformVariable(stack, "id", {}).stringValue],
    [
      "looked up",
      (stack) => new TerraformDataSource(stack, "id", { terraformResourceType: "x" }).getStringAttribute("id"),
    ],
    ["worked out", (stack) => Fn.lower(official(stack))],
    ["from another stack", (stack) => official(new TerraformStack(stack.node.root, "other"))],
  ])("refuses an id that is %s", (_source, idIn) => {
    const { stack } = stackWithCluster();
    expect(refusal(() => Cluster.fromAttributes(stack, "old", { kubeId: idIn(stack), replaceable: true }))).toMatch(
      /^main\/old: replaceable needs a kubeId that comes straight from/,
    );
  });
});

test("the kubeconfig data source exists only once it is used, and outputs of its secrets are sensitive", () => {
  const { stack, cluster } = stackWithCluster();
  cluster.connect();
  expect(synthesize(stack).data).toBeUndefined();

  const { raw, clientKey, host } = cluster.kubeconfig;
  const values = { raw, derived: { key: Fn.base64encode(clientKey) }, host };
  for (const [id, value] of Object.entries(values)) new TerraformOutput(stack, id, { value });
  const { output } = synthesize(stack);
  expect([output.raw.sensitive, output.derived.sensitive, output.host.sensitive]).toEqual([true, true, undefined]);
});

test("createBeforeDestroy in the cluster gets a warning", () => {
  const { stack, cluster } = stackWithCluster();
  cluster.connect();
  const resource = new NamespaceV1(stack, "app", { ...namespace, lifecycle: { createBeforeDestroy: true } });
  synthesize(stack);
  expect(warningsOf(resource)).toEqual([expect.stringContaining("Wipe with `kubecreds wipe`")]);
});
