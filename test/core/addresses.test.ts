import * as fs from "node:fs";
import * as path from "node:path";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import * as cdktf from "cdktf";
import * as cdktn from "cdktn";
import { Construct } from "constructs";
import * as lib from "../../lib";
import { scratchFolders } from "../nutanix/fixtures";
import { addEveryConstruct, EVERY_CONSTRUCT_FILES } from "../support/every-construct";
import { addresses, refusal, stackWithCluster, synthesize } from "../support/synthesis";

const { Addresses } = lib;
const scratch = scratchFolders();
const folder = scratch({ ...EVERY_CONSTRUCT_FILES, "module/main.tf": "" });
const outdir = scratch({});

/** Two stacks, of which the first has everything inside the construct that `holderIn` makes. */
function synthesized(holderIn: (stack: cdktf.TerraformStack) => Construct, framework: any = cdktf) {
  const app = new framework.App({ outdir, stackTraces: false });
  const [main, apps] = ["main", "apps"].map((name) => new framework.TerraformStack(app, name));
  for (const stack of [main, apps]) new lib.OvhKubeProvider(stack, "ovh");
  const holder = holderIn(main);
  const cluster = new lib.Cluster(holder, "prod", { region: "GRA11" });
  cluster.addNodePool("workers", { flavorName: "b3-8" });
  new lib.KubeconfigReset(holder, "rotate", { cluster, action: true });
  new lib.ClusterReset(holder, "wipe", { cluster });
  const connection = cluster.connect();
  addEveryConstruct(lib, connection, folder, undefined, holder);
  const objects = [{ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "a" } }];
  new lib.Manifests(holder, "objects", { connection, objects });
  const { token } = new lib.ServiceAccountToken(holder, "bot", { connection, namespace: "default" });
  const { stringValue } = new cdktf.TerraformVariable(holder, "greeting", {});
  const asset = new cdktf.TerraformAsset(holder, "files", { path: path.join(folder, "module") });
  new cdktf.TerraformHclModule(holder, "site", { source: "example/site/kubernetes", providers: [] });
  new ConfigMapV1(holder, "own", { metadata: { name: "own" }, data: { stringValue, files: asset.path } });
  new ConfigMapV1(apps, "copy", { provider: cluster.connect(apps).kubernetes, metadata: {}, data: { token } });
  app.synth();

  // Comments and messages hold the real path, and no plan compares them.
  const read = (stack: string) =>
    JSON.parse(fs.readFileSync(path.join(outdir, "stacks", stack, "cdk.tf.json"), "utf8"), (key, value) =>
      ["//", "error_message"].includes(key) ? undefined : value,
    );
  return { main: read("main"), apps: read("apps") };
}

const at = (scope: Construct, constructPath: string) =>
  constructPath.split("/").reduce((parent, id) => new Construct(parent, id), scope);

function kept(scope: Construct, id: string, formerPath: string) {
  Addresses.keep(scope, id, formerPath);
  return new Construct(scope, id);
}

class Platform extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    Addresses.keep(scope, id, "infra");
  }
}

describe("every address and name stays", () => {
  const originals: Record<string, ReturnType<typeof synthesized>> = {};
  const original = (formerPath: string) =>
    (originals[formerPath] ??= synthesized((stack) => (formerPath ? at(stack, formerPath) : stack)));

  test.each<[string, string, (stack: Construct) => Construct]>([
    ["after a rename", "infra", (stack) => kept(stack, "core/eu", "infra")],
    ["after a move into another construct", "infra", (stack) => kept(at(stack, "eu/west"), "infra", "infra")],
    ["after a move out of one", "eu/infra", (stack) => kept(stack, "infra", "eu/infra")],
    ["after a rename inside a renamed construct", "eu/infra", (stack) => kept(kept(stack, "x", "eu"), "y", "eu/infra")],
    ["inside a new construct", "", (stack) => kept(stack, "core", "")],
    ["if the construct's own constructor makes the call", "infra", (stack) => new Platform(stack, "core")],
  ])("%s", (_, formerPath, renamed) => {
    expect(synthesized(renamed)).toEqual(original(formerPath));
  });

  test("in a cdktn app", () => {
    const before = synthesized((stack) => at(stack, "infra"), cdktn);
    expect(synthesized((stack) => kept(stack, "core", "infra"), cdktn)).toEqual(before);
  });

  test("which a rename without the call would change", () => {
    const [before, after] = ["infra", "eu/infra"].map(original);
    const namesIn = ({ main, apps }) => [
      Object.keys(main.resource.kubernetes_config_map_v1),
      main.provider.kubernetes[0].alias,
      Object.values<any>(main.resource.kubernetes_service_account_v1)[0].metadata.name,
      Object.keys(main.output).filter((name) => name.startsWith("cross-stack")),
      Object.keys(apps.resource.ovhkube_connection),
    ];
    namesIn(before).forEach((names, index) => expect(namesIn(after)[index]).not.toEqual(names));
  });
});

test("a renamed cluster, pool or access keeps the name that its id gave it", () => {
  const { stack } = stackWithCluster();
  Addresses.keep(stack, "Test_Cluster", "staging");
  const cluster = new lib.Cluster(stack, "Test_Cluster", { region: "GRA11" });
  Addresses.keep(cluster, "Small_Nodes", "staging/workers");
  cluster.addNodePool("Small_Nodes", { flavorName: "b3-8" });
  Addresses.keep(stack, "deploy", "ci");
  new lib.ClusterAccess(stack, "deploy", { connection: cluster.connect(), namespace: "app", role: "view" });

  const { resource } = synthesize(stack);
  expect(resource.ovhkube_cluster.staging.name).toBe("staging");
  expect(Object.values(resource.ovhkube_node_pool)).toMatchObject([{ name_prefix: "workers" }]);
  expect(resource.kubernetes_service_account_v1.ci.metadata.name).toBe("ci");
});

test("addressPath pins what it always did, also inside a renamed construct", () => {
  const addressesWith = (holderIn: (stack: Construct) => Construct) => {
    const { stack } = stackWithCluster();
    const cluster = new lib.Cluster(holderIn(stack), "test", { region: "GRA11", addressPath: "staging" });
    new lib.ServiceAccountToken(cluster, "bot", { connection: cluster.connect(), namespace: "app" });
    return addresses(stack);
  };
  const before = addressesWith((stack) => at(stack, "infra"));
  expect(before).toEqual(
    expect.arrayContaining([
      "ovhkube_cluster.staging",
      expect.stringMatching(/^ovhkube_connection\.staging_Connection_/),
      expect.stringMatching(/^kubernetes_service_account_v1\.infra_test_bot_/),
    ]),
  );
  expect(addressesWith((stack) => kept(stack, "core", "infra"))).toEqual(before);
});

test.each<[string, (stack: cdktf.TerraformStack) => unknown, RegExp]>([
  ["a call that comes too late", (stack) => Addresses.keep(stack, "prod", "old"), /^main\/prod: already has its names/],
  ["an id that nothing has", (stack) => Addresses.keep(stack, "old", "new"), /^main: .*names "old", but no construct/],
  ["a second call", (stack) => ["a", "b"].map((old) => Addresses.keep(stack, "new", old)), /twice for "new"/],
  ["a path with an empty id", (stack) => kept(stack, "new", "/old"), /formerPath is "\/old": give construct ids/],
  ["a stack", (stack) => Addresses.keep(stack.node.root, "new", "main"), /cannot rename a stack/],
  [
    "a former path that another construct has taken",
    (stack) => new lib.Cluster(kept(stack, "eu", ""), "prod", { region: "GRA11" }),
    /^main\/eu\/prod: has the address ovhkube_cluster\.prod, as main\/prod does/,
  ],
])("%s is refused", (_, misuse, message) => {
  const { stack } = stackWithCluster();
  expect(refusal(() => [misuse(stack), synthesize(stack)])).toMatch(message);
});
