import { TerraformStack, TerraformVariable, Testing } from "cdktf";
import { Cluster, ClusterReset, KubeconfigReset, OvhKubeProvider } from "../../lib";
import { refusal, stackWithCluster, synthesize, warningsOf } from "../support/synthesis";

const pool = { flavorName: "b3-8" };
const oidc = { issuerUrl: "https://issuer.invalid", clientId: "kube" };

test.each<[object, string]>([
  [{ region: "" }, 'region is "": give an OVH region'],
  [{ region: undefined }, "region is missing"],
  [{ version: "v1.34" }, 'version is "v1.34"'],
  [{ updatePolicy: "SOMETIMES" }, 'updatePolicy is "SOMETIMES"'],
  [{ allowFullReset: "false" }, 'allowFullReset is "false": give true or false'],
  [{ nodesSubnetId: "subnet" }, "nodesSubnetId needs privateNetworkId"],
  [{ timeouts: { create: "soon" } }, 'create is "soon"'],
  [{ importId: "only-a-kube-id" }, "give <serviceName>/<kubeId>"],
])("a cluster with %j is refused by name", (props, problem) => {
  const message = refusal(() => stackWithCluster(props));
  expect(message).toMatch(/^main\/prod: /);
  expect(message).toContain(problem);
});

test.each<[string, (cluster: Cluster, stack: TerraformStack) => unknown]>([
  ['main/prod/Web_1: name is "Web_1"', (cluster) => cluster.addNodePool("Web_1", pool)],
  ["main/prod/web: flavorName is missing", (cluster) => cluster.addNodePool("web", {} as any)],
  ["main/prod/web: desiredNodes is 1.5", (cluster) => cluster.addNodePool("web", { ...pool, desiredNodes: 1.5 })],
  [
    "main/prod/web: minNodes (3) is above maxNodes (2)",
    (cluster) => cluster.addNodePool("web", { ...pool, minNodes: 3, maxNodes: 2 }),
  ],
  ['groupsClaim has an item that is ""', (cluster) => cluster.setOidc({ ...oidc, groupsClaim: [""] })],
  [
    'issuerUrl is "http://issuer.invalid"',
    (cluster) => cluster.setOidc({ ...oidc, issuerUrl: "http://issuer.invalid" }),
  ],
  ['ips has an item that is "10.0.0.0/33"', (cluster) => cluster.setIpRestrictions({ ips: ["10.0.0.0/33"] })],
  ['main/r: rotateAfter is "90"', (cluster, stack) => new KubeconfigReset(stack, "r", { cluster, rotateAfter: "90" })],
  ["main/r: cluster is missing", (_, stack) => new KubeconfigReset(stack, "r", {} as any)],
  [
    'main/w: workerNodesPolicy is "keep"',
    (cluster, stack) => new ClusterReset(stack, "w", { cluster, workerNodesPolicy: "keep" }),
  ],
  ['main/other: kubeId is ""', (_, stack) => Cluster.fromAttributes(stack, "other", { kubeId: "" })],
])("%s", (problem, declare) => {
  const { stack, cluster } = stackWithCluster();
  expect(refusal(() => declare(cluster, stack))).toContain(problem);
});

test("a value that only Terraform knows is left to the provider", () => {
  const { stack, cluster } = stackWithCluster();
  const size = new TerraformVariable(stack, "size", { type: "number" }).numberValue;
  cluster.addNodePool("web", { ...pool, minNodes: 2, desiredNodes: size, maxNodes: 3 });
  expect(Object.values(synthesize(stack).resource.ovhkube_node_pool)).toMatchObject([{ desired_nodes: "${var.size}" }]);
});

describe("the provider", () => {
  const declare = (props: object) => new OvhKubeProvider(new TerraformStack(Testing.app(), "main"), "ovh", props);

  test("refuses an unknown endpoint", () => {
    expect(refusal(() => declare({ endpoint: "ovh-moon" }))).toMatch(/^main\/ovh: Unknown endpoint "ovh-moon".*ovh-eu/);
  });

  test("refuses mixed credentials without showing them", () => {
    const message = refusal(() => declare({ accessToken: "hunter2", clientId: "id", clientSecret: "hunter2" }));
    expect(message).toMatch(/^main\/ovh: .*more than one kind/);
    expect(message).not.toContain("hunter2");
  });

  test("warns of a secret that is written into the JSON", () => {
    expect(warningsOf(declare({ accessToken: "hunter2" }))).toEqual([expect.stringMatching(/^accessToken is written/)]);
  });
});

test("a pool with floating IPs is refused in a cluster that disables public networking", () => {
  const { cluster } = stackWithCluster({ disablePublicNetworking: true });
  expect(refusal(() => cluster.addNodePool("web", { ...pool, attachFloatingIps: { enabled: true } }))).toContain(
    "main/prod/web: attachFloatingIps is on, but the cluster has disablePublicNetworking",
  );
});
