import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { DataResource, Fn, TerraformStack, TerraformVariable } from "cdktf";
import { Cluster, ClusterAccess, Manifests, ManifestsProps } from "../../lib";
import { MAX_MANIFEST_FILE_BYTES } from "../../lib/connection/manifests/documents";
import { declaredObjects } from "../../lib/kube/manifests-state";
import { refusal, stackWithCluster, synthesize, warningsOf } from "../support/synthesis";
import { widget, WIDGET_CRD } from "./widgets";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "manifests "));
afterAll(() => fs.rmSync(root, { recursive: true }));

const MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
const object = (kind: string, name: string, more = {}, apiVersion = "v1") => ({
  apiVersion,
  kind,
  metadata: { name },
  ...more,
});
const inDefault = (kind: string, name: string) => object(kind, name, { metadata: { name, namespace: "default" } });

function folderWith(files: Record<string, string>) {
  const folder = fs.mkdtempSync(path.join(root, "k8s-"));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

function declare(props: Partial<ManifestsProps>) {
  const { stack, cluster } = stackWithCluster();
  return new Manifests(stack, "app", { connection: cluster.connect(), ...props });
}

const resourcesOf = (construct): Record<string, any> =>
  synthesize(TerraformStack.of(construct)).resource.ovhkube_manifests;
const declarationsOf = (stack) => synthesize(stack).provider.ovhkube.find(({ kubernetes }) => kubernetes).manifests;

/** The objects that the provider would be given for these files. */
function read(files: Record<string, string>, props = {}): any[] {
  return Object.values(resourcesOf(declare({ files: [folderWith(files)], ...props }))).flatMap(declaredObjects);
}

test("the provider is told what other stacks declare in the same cluster, and in no other", () => {
  const { stack, cluster } = stackWithCluster();
  const [apps, staging] = ["apps", "staging"].map((id) => new TerraformStack(stack.node.scope!, id));
  cluster.connect();
  const objects = [object("ConfigMap", "a"), object("ConfigMap", new TerraformVariable(apps, "name", {}).stringValue)];
  new Manifests(apps, "app", { connection: cluster.connect(apps), objects });
  const elsewhere = new Cluster(stack, "staging", { region: "GRA11" }).connect(staging);
  new Manifests(staging, "app", { connection: elsewhere, objects: [object("ConfigMap", "b")] });
  expect(declarationsOf(stack)).toEqual([{ name: "stack apps", objects: ["ConfigMap default/a"] }]);
});

describe("reading", () => {
  test.each([
    ["CRLF and a byte-order mark", `\ufeff${MAP.replaceAll("\n", "\r\n")}`],
    ["comments and empty documents", `# top\n---\n---\n# nothing\n--- # here\n${MAP}...\n---\n`],
    ["JSON with tabs", JSON.stringify(object("ConfigMap", "a"), null, "\t")],
    ["a List", JSON.stringify({ apiVersion: "v1", kind: "List", items: [object("ConfigMap", "a")] })],
    ["a repeated key", MAP.replace("name: a", "name: b\n  name: a")],
    ["a comment right after a quote", MAP.replace("name: a", 'name: "a"# note')],
    ["a typed list", "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n"],
    ["an empty List beside it", `apiVersion: v1\nkind: List\nitems:\n---\n${MAP}`],
    [
      "the server's own fields",
      `${MAP}  uid: abc\n  resourceVersion: "7"\n  creationTimestamp: 2024-01-01T00:00:00Z\n`,
    ],
  ])("a file with %s gives the same object", (_form, text) => {
    expect(read({ "a.yaml": text })).toEqual([inDefault("ConfigMap", "a")]);
  });

  test("a kind whose name ends in List is an object", () => {
    const list = object("AllowList", "a", { spec: {} }, "example.com/v1");
    expect(read({ "a.json": JSON.stringify(list) })).toMatchObject([list]);
  });

  // What kubectl 1.32 makes of each.
  test.each([
    ["0644", 420],
    ["0o644", 420],
    ["0x1F", 31],
    ["-0b11", -3],
    ["1_000", 1000],
    ["089", 89],
    ["1e3", 1000],
    ["1e99999", "1e99999"],
    ["1.2.3", "1.2.3"],
    ["yes", true],
    ["Off", false],
    ["~", null],
    ["22:22", "22:22"],
    ["2024-01-01", "2024-01-01"],
    ["=", "="],
    ["!!str 12", "12"],
    ["!!binary aGk=", "hi"],
    ["{<<: {a: 1}, b: 2}", { a: 1, b: 2 }],
  ])("%s is %j", (text, value) => {
    expect(read({ "a.yaml": `${MAP}spec: ${text}\n` })[0].spec).toEqual(value);
  });

  test("a folder gives its YAML and JSON files, and those of its own folders only when asked", () => {
    const named = (name: string) => MAP.replace("name: a", `name: ${name}`);
    const files = {
      "a.yaml": named("a"),
      "b.yml": named("b"),
      "off.yaml": "# off",
      "README.md": "#",
      "in/c.yaml": named("c"),
    };
    const names = (props) => read(files, props).map(({ metadata }) => metadata.name);
    expect([names({}), names({ recursive: true })]).toEqual([
      ["a", "b"],
      ["a", "b", "c"],
    ]);
  });

  test("only a namespaced object that names no namespace gets the default", () => {
    const role = JSON.stringify(object("ClusterRole", "a", {}, "rbac.authorization.k8s.io/v1"));
    const objects = read({ "a.yaml": `${role}\n---\n${MAP}---\n${MAP}  namespace: own\n` }, { namespace: "app" });
    expect(objects.map(({ metadata }) => metadata.namespace)).toEqual([undefined, "app", "own"]);
  });
});

describe("refusals", () => {
  test.each([
    [`${MAP}---\nkind: Secret\n`, "a.yaml, document 2: apiVersion is missing"],
    [
      `${MAP}---\n${MAP}  namespace: default\n`,
      /a.yaml, document 2: ConfigMap default\/a is also in .*a.yaml, document 1/,
    ],
    [`${MAP}---\nkind: List\nitems: [{kind: Pod, apiVersion: v1}]`, "document 2, item 1: metadata.name is missing"],
    [MAP.replace("name:", "generateName:"), "document 1: metadata.name is missing. generateName cannot"],
    [MAP.replace("name: a", "name: 12"), "document 1: metadata.name must be text"],
    [`${MAP}  labels: {version: 1.0}`, "document 1: ConfigMap a: metadata.labels.version must be text"],
    [`${MAP}spec: 9007199254740993`, "document 1: ConfigMap a: a number is not finite, or is too large"],
    [MAP.replace("v1", "apps/v1/x"), "document 1: apiVersion and kind must be plain names"],
    ["- hunter2", "document 1: this is not a Kubernetes object"],
    ["apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", "document 1: this is a kustomization"],
    [`${MAP}data: {a: "hunter2}\n`, /a.yaml, line \d+: not valid YAML/],
    [MAP + MAP, 'line 6: "kind" appears twice; put a line with "---"'],
    ['{"a": "hunter2"}\n{"a": 2}', /line 2: .* if a second JSON object starts here/],
    [`${MAP}data:\n  a: "hunter2\n  more"\n`, "a quoted value must go on deeper than its key"],
    [`${MAP}data:\n  a: [hunter2,\n  more]\n`, "a list in brackets must go on deeper than its key"],
    ["# all gone\n", "holds no objects"],
  ])("of a broken file, case %#", (text, message) => {
    const error = refusal(() => read({ "a.yaml": text }));
    expect(error).toMatch(/^main\/app: /);
    expect(error).toMatch(message);
    expect(error).not.toContain("hunter2");
  });

  test.each<[any, string]>([
    [{}, "has nothing to apply"],
    [{ files: "k8s" }, "files must be a plain list"],
    [{ files: [""] }, "files are read at synth"],
    [{ files: [path.join(root, "absent")] }, "there is no such file"],
    [{ files: ["https://example.invalid/install.yaml"] }, "is a URL"],
    [{ objects: [Fn.yamldecode("a: b")] }, "objects[0]: this is not a Kubernetes object"],
    [{ objects: [], deleteCrds: "false" }, "deleteCrds must be true or false"],
    [{ objects: [], namespace: "My App" }, 'namespace is "My App"'],
    [{ objects: [], timeoutSeconds: 0 }, "timeoutSeconds is 0"],
    [{ objects: [], connection: undefined }, "connection must come from"],
  ])("of bad props, case %#", (props, message) => {
    expect(refusal(() => declare(props))).toContain(message);
  });

  test("of a file and an object that are too large", () => {
    const holding = (name: string, text: string) => JSON.stringify(object("ConfigMap", name, { data: { text } }));

    expect(refusal(() => read({ "a.yaml": "#".repeat(MAX_MANIFEST_FILE_BYTES + 1) }))).toMatch(/a.yaml is larger than/);
    expect(refusal(() => read({ "a.json": holding("a", "x".repeat(1_600_000)) }))).toMatch(
      /a.json, document 1: ConfigMap default\/a takes 1563 KiB/,
    );
  });

  test("of an object that another Manifests has in the same cluster, unless it is a namespace that both keep", () => {
    const { stack, cluster } = stackWithCluster();
    const connection = cluster.connect();
    const [namespace, map] = [object("Namespace", "app"), object("ConfigMap", "a")];
    new Manifests(stack, "first", { connection, objects: [namespace, map] });
    new Manifests(stack, "sharing", { connection, objects: [namespace] });
    const staging = new Cluster(stack, "staging", { region: "GRA11" });
    new Manifests(stack, "elsewhere", { connection: staging.connect(), objects: [map] });

    expect(refusal(() => new Manifests(stack, "a", { connection, objects: [map] }))).toContain(
      "ConfigMap default/a is also in main/first (objects[1])",
    );
    const deleting = { connection, objects: [namespace], deleteNamespaces: true };
    expect(refusal(() => new Manifests(stack, "b", deleting))).toContain("Namespace app is also in");
  });
});

describe("resources", () => {
  const objects = [
    widget("w"),
    object("ConfigMap", "b"),
    WIDGET_CRD,
    object("ConfigMap", "a"),
    object("Namespace", "app"),
  ];
  const short = (address: string) => /([^.]+?)(_[0-9A-F]{8})?\}?$/.exec(address)![1];

  test("do not depend on the order of the input, and keep their addresses", () => {
    const resources = resourcesOf(declare({ objects }));
    expect(resourcesOf(declare({ objects: objects.toReversed() }))).toEqual(resources);
    expect(Object.keys(resources).sort()).toEqual(["app_definitions_229B7D91", "app_objects_F0C303EA"]);
  });

  test("take the place of 0.2.0's releases, which Terraform forgets", () => {
    const names = ["app_Widget_example_com_057ECC4A", "app_definitions_229B7D91", "app_objects_F0C303EA"];
    expect(synthesize(TerraformStack.of(declare({ objects }))).removed).toEqual(
      names.map((name) => ({ from: `helm_release.${name}`, lifecycle: { destroy: false } })),
    );
  });

  test("wait for the namespaces and the definitions that they need, wherever the stack declares them", () => {
    const { stack, cluster } = stackWithCluster();
    const connection = cluster.connect();
    const typed = object("ConfigMap", "c", { metadata: { name: "c", namespace: "typed" } });
    const foreign = object("Certificate", "c", {}, "cert-manager.io/v1");
    const user = new Manifests(stack, "user", { connection, objects: [widget("u"), typed, foreign], namespace: "app" });
    new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view" });
    new Manifests(stack, "operator", { connection, objects });
    new NamespaceV1(stack, "typed", { metadata: { name: "typed" } });
    new DataResource(stack, "after", { dependsOn: [user] });

    const { resource } = synthesize(stack);
    const waits = (blocks: object) =>
      Object.fromEntries(Object.entries(blocks).map(([id, block]) => [short(id), (block.depends_on ?? []).map(short)]));
    expect(waits(resource.ovhkube_manifests)).toEqual({
      operator_definitions: [],
      operator_objects: ["operator_definitions"],
      user_definitions: [],
      user_objects: ["user_definitions", "typed", "operator_definitions", "operator_objects"],
    });
    expect(waits(resource.kubernetes_service_account_v1).ci).toEqual(["operator_definitions"]);
    expect(waits(resource.terraform_data)).toMatchObject({ after: ["user"], user: { length: 2 } });
  });

  test("of two constructs that use each other's kinds make no cycle", () => {
    const { stack, cluster } = stackWithCluster();
    const gadgets = JSON.parse(JSON.stringify(WIDGET_CRD).replaceAll("widget", "gadget").replace("Widget", "Gadget"));
    new Manifests(stack, "a", {
      connection: cluster.connect(),
      objects: [WIDGET_CRD, { ...widget("g"), kind: "Gadget" }],
    });
    new Manifests(stack, "b", { connection: cluster.connect(), objects: [gadgets, widget("w")] });
    const waits = Object.values(resourcesOf(stack)).flatMap(({ depends_on = [] }) => depends_on.map(short));
    expect(waits.filter((name) => name.endsWith("_objects"))).toEqual(["b_objects"]);
  });

  test("are listed for the provider, with a wildcard for a name that depends on one of them", () => {
    const { stack, cluster } = stackWithCluster();
    const connection = cluster.connect();
    const first = new Manifests(stack, "first", { connection, objects: [] });
    const [free, tied] = [new DataResource(stack, "free", {}), new DataResource(stack, "tied", { dependsOn: [first] })];
    const maps = [free, tied].map(({ id }) => object("ConfigMap", `map-${id}`));
    new Manifests(stack, "second", { connection, objects: maps });
    expect(declarationsOf(stack).flatMap((declaration) => declaration.objects)).toEqual([
      "ConfigMap default/map-${terraform_data.free.id}",
      "ConfigMap default/map-*",
    ]);
  });

  test("are listed by name when their namespace is another resource of the same connection", () => {
    const { stack, cluster } = stackWithCluster();
    const connection = cluster.connect();
    const namespace = new NamespaceV1(stack, "team", { metadata: { name: "team" } }).metadata.name;
    new Manifests(stack, "app", { connection, namespace, objects: [object("ConfigMap", "a")] });
    expect(declarationsOf(stack).flatMap((declaration) => declaration.objects)).toEqual([
      "ConfigMap ${kubernetes_namespace_v1.team.metadata[0].name}/a",
    ]);
  });
});

test("a Secret with data gets a warning, which does not quote it", () => {
  const objects = [object("Secret", "full", { stringData: { key: "hunter2" } }), object("Secret", "empty")];
  expect(warningsOf(declare({ objects }))).toEqual([
    expect.stringMatching(
      /^The data of Secret default\/full \(objects\[0\]\) will be in Terraform's state(?!.*hunter2)/,
    ),
  ]);
});

test("a namespace that is a token reaches objects from files", () => {
  const { stack, cluster } = stackWithCluster();
  const namespace = new TerraformVariable(stack, "team", {}).stringValue;
  new Manifests(stack, "app", { connection: cluster.connect(), files: [folderWith({ "a.yaml": MAP })], namespace });
  expect(Object.values(synthesize(stack).locals)).toContainEqual([
    object("ConfigMap", "a", { metadata: { name: "a", namespace: "${var.team}" } }),
  ]);
});
