import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { ConfigMapV1 } from "@cdktf/provider-kubernetes/lib/config-map-v1";
import { TerraformHclModule } from "cdktf";
import { Construct } from "constructs";
import { Cluster, ClusterAccess, ClusterReset, KubeconfigReset } from "../../lib";
import { accessOf, accountsOf, connectionsOf } from "../../lib/operations/project/catalogue";
import { choose } from "../../lib/operations/project/choose";
import { expressionOf } from "../../lib/operations/project/expression";
import { deployCommand, loadStacks, readStacks } from "../../lib/operations/project/stacks";
import { State } from "../../lib/operations/project/state";
import { INVENTORY_FILE } from "../../lib/core/inventory-format";
import { useSynthesis } from "../cli/synthesized";

const synthesize = useSynthesis();
const twoStacks = () =>
  synthesize((addStack) => {
    const [main, apps] = ["main", "apps"].map(addStack);
    const cluster = new Cluster(main, "prod", { name: "shop", region: "GRA11" });
    new KubeconfigReset(main, "rotate", { cluster });
    new ClusterReset(main, "wipe", { cluster });
    const connection = cluster.connect(apps);
    new ConfigMapV1(apps, "settings", { metadata: { name: "settings" } });
    new TerraformHclModule(apps, "site", { source: "example/site/kubernetes", providers: [connection.kubernetes] });
    new ClusterAccess(new Construct(apps, "team"), "ci", { connection, namespace: "default", role: "view" });
  });

test("synth lists the clusters, resets, connections and access of each stack", () => {
  const stacks = twoStacks();
  const [main, apps] = ["main", "apps"].map((name) => stacks.find((stack) => stack.name === name)!);

  expect(apps.dependencies).toEqual(["main"]);
  expect(main.inventory.resets).toMatchObject([
    { path: "main/rotate", kind: "rotation", cluster: "main/prod", address: "ovhkube_kubeconfig_reset.rotate" },
    { path: "main/wipe", kind: "wipe", resources: expect.arrayContaining([expect.stringMatching(/^terraform_data/)]) },
  ]);
  const [connection] = connectionsOf(stacks);
  expect(connection).toMatchObject({ stack: apps, cluster: { name: "shop", address: "ovhkube_cluster.prod" } });
  expect(connection.host).toBe(`\${${connection.address}.host}`);
  expect(connection.contents).toEqual(expect.arrayContaining(["kubernetes_config_map_v1.settings", "module.site"]));
  for (const wanted of ["ci", "team/ci", "apps/team/ci"]) {
    expect(choose(accountsOf(stacks), { noun: "account", wanted }).address).toMatch(/^kubernetes_service_account_v1\./);
  }
  expect(accessOf(stacks)).toMatchObject([{ connection: connection.path, account: "apps/team/ci/Default" }]);
});

test("a project that 0.1.0 synthesized must be synthesized again", () => {
  const stacks = twoStacks();
  for (const { directory } of stacks) fs.rmSync(path.join(directory, INVENTORY_FILE));
  expect(() => readStacks(path.join(stacks[0].directory, "../.."))).toThrow(/another version.*Synthesize again/);
});

test("the inventory of a stack that has lost its constructs is not believed", () => {
  twoStacks();
  const stacks = synthesize((addStack) => {
    new Cluster(addStack("main"), "prod", { region: "GRA11" });
    addStack("apps");
  });
  expect(accountsOf(stacks)).toEqual([]);
});

test.each([
  ['say "hi"\n${var.a}', '"say \\"hi\\"\\n${var.a}"'],
  ['${lookup({ "}" = "${x}" }, "a\\"b")}"', '"${lookup({ "}" = "${x}" }, "a\\"b")}\\""'],
  ['$${"kept"} C:\\', '"$${\\"kept\\"} C:\\\\"'],
  [{ a: [1, null, "${b}"], c: undefined }, '{"a" = [1, null, "${b}"]}'],
])("%j is written as %s", (value, expected) => {
  expect(expressionOf(value)).toBe(expected);
});

test("state is read by address, and never quoted in an error", () => {
  const secret = { type: "kubernetes.io/service-account-token", data: { token: "t0ken" } };
  const resource = { mode: "managed", type: "kubernetes_secret_v1", name: "a" };
  const state = new State(
    JSON.stringify({
      resources: [
        { ...resource, provider: 'provider["hashicorp/kubernetes"].prod', instances: [{ attributes: secret }] },
        { ...resource, module: "module.m", provider: 'provider["k"]', instances: [{ index_key: "x", attributes: {} }] },
      ],
    }),
  );
  expect(state.instances.map(({ address, providerAlias }) => [address, providerAlias])).toEqual([
    ["kubernetes_secret_v1.a", "prod"],
    ['module.m.kubernetes_secret_v1.a["x"]', undefined],
  ]);
  expect(state.tokenOf({ resources: ["other.b", "kubernetes_secret_v1.a"] })).toBe("t0ken");
  expect(new State("\n").instances).toEqual([]);
  expect(() => new State("t0ken")).toThrow(/^"terraform state pull" printed something other than JSON.$/);
});

describe("messages name the command that the project uses", () => {
  const { PATH } = process.env;
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds commands "));
  afterEach(() => (process.env.PATH = PATH));
  afterAll(() => fs.rmSync(root, { recursive: true }));

  function projectWith(own: string[], global: string[], packages: string[]) {
    const directory = fs.mkdtempSync(path.join(root, "project-"));
    for (const [folder, names] of Object.entries({ "node_modules/.bin": own, global })) {
      fs.mkdirSync(path.join(directory, folder), { recursive: true });
      for (const name of names) fs.writeFileSync(path.join(directory, folder, name), "", { mode: 0o755 });
    }
    process.env.PATH = path.join(directory, "global");
    const devDependencies = Object.fromEntries(packages.map((name) => [name, "*"]));
    fs.writeFileSync(path.join(directory, "package.json"), JSON.stringify({ devDependencies }));
    fs.writeFileSync(path.join(directory, "cdktf.json"), "{}");
    return directory;
  }

  test.each([
    { own: ["cdktn"], global: ["cdktf"], packages: [], expected: "cdktn" },
    { own: ["cdktf"], global: ["cdktn"], packages: ["cdktn"], expected: "cdktf" },
    { own: [], global: ["cdktn"], packages: [], expected: "cdktn" },
    { own: ["cdktf", "cdktn"], global: [], packages: ["cdktf-cli", "cdktn"], expected: "cdktf" },
    { own: ["cdktf", "cdktn"], global: [], packages: ["cdktf-cli", "cdktn-cli"], expected: "cdktn" },
    { own: [], global: [], packages: ["cdktn"], expected: "cdktn" },
    { own: [], global: [], packages: [], expected: "cdktf" },
  ])("$expected, with $own installed, $global on PATH and $packages declared", async (given) => {
    const output = path.join(twoStacks()[0].directory, "../..");
    const directory = projectWith(given.own, given.global, given.packages);
    const stacks = await loadStacks(directory, { output, skipSynth: true }, {}, () => undefined);
    expect(deployCommand(stacks.find(({ name }) => name === "main")!)).toBe(`"npx ${given.expected} deploy main"`);
  });

  test("and the package to install if it is missing", async () => {
    await expect(loadStacks(projectWith([], [], ["cdktn"]), {}, {}, () => undefined)).rejects.toThrow(
      'Cannot find the cdktn command. Run "npm install --save-dev cdktn-cli"',
    );
  });
});
