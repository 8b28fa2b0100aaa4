import * as fs from "node:fs";
import { Testing } from "cdktf";
import { parse } from "yaml";
import { ClusterResourceSet, NutanixCredentials, NutanixCsi } from "../../lib/nutanix";
import { referencePath, testWithReference } from "../support/reference";
import { warningsOf } from "../support/synthesis";
import { credentialsFile, scratchFolders } from "./fixtures";
import { password, discreetRefusal, resources, setUp } from "./synth";

const folder = scratchFolders();
const central = { kind: "central", endpoint: "pc.example.com" } as const;
const element = { kind: "element", endpoint: "pe.example.com" } as const;

function csi(props: any = {}, { stack, connection, credentials } = setUp()) {
  const construct = new NutanixCsi(stack, "csi", {
    connection,
    credentials,
    prism: central,
    storageContainer: "pool",
    ...props,
  });
  return { stack, construct };
}

describe("the chart", () => {
  const secretName = "nutanix-csi-credentials";
  test.each([
    ["2.6.10", element, "helm", { createSecret: false, secretName }],
    [
      "3.7.1",
      central,
      "helm-releases",
      { createSecret: false, createPrismCentralSecret: false, pcSecretName: secretName },
    ],
    [
      "3.7.1",
      element,
      "helm-releases",
      { createSecret: false, createPrismCentralSecret: false, secretName, ntnxInitConfigMap: { usePC: false } },
    ],
  ])("version %s with %j is pointed at our Secret", (version, prism, repository, values) => {
    const { stack, construct } = csi({ prism, chart: { version } });
    expect(construct.helmValues).toEqual(values);
    expect(resources(stack, "helm_release")).toMatchObject([
      {
        name: "nutanix-csi",
        namespace: "ntnx-system",
        chart: "nutanix-csi-storage",
        version,
        repository: `https://nutanix.github.io/${repository}/`,
      },
    ]);
  });

  testWithReference("version 2 gets only values that the real chart has, with the same types", () => {
    const defaults = parse(fs.readFileSync(referencePath("formats/data/nutanix-csi/chart-2.6-values.yaml"), "utf8"));
    const values = Object.entries(csi({ prism: element, chart: { version: "2.6.10" } }).construct.helmValues);
    expect(values.map(([key, value]) => [key, typeof value])).toEqual(
      values.map(([key]) => [key, typeof defaults[key]]),
    );
    expect(values).toHaveLength(2);
  });

  test("keeps the user's values beside ours, and follows legacy to the old provisioner", () => {
    const values = { legacy: true, ntnxInitConfigMap: { associateCategoriesToVolume: false } };
    const { stack, construct } = csi({ prism: element, chart: { values } });
    expect(construct.helmValues).toMatchObject({
      legacy: true,
      ntnxInitConfigMap: { associateCategoriesToVolume: false, usePC: false },
    });
    expect(resources(stack, "kubernetes_storage_class_v1")).toMatchObject([{ storage_provisioner: "com.nutanix.csi" }]);
  });
});

describe("the storage classes", () => {
  const fileServer = { host: "files.example.com", username: "csi", password };
  const storageClasses = [
    { type: "file", nfsServer: "a", nfsPath: "/b" },
    { type: "dynamicfile", nfsServerName: "files" },
  ];
  function withLogins(logins: object, props: object) {
    const given = setUp();
    const login = { username: "a", password };
    const base = { prismCentral: login, prismElements: [{ ...login, name: "pe" }] };
    const credentials = new NutanixCredentials(given.stack, "logins", { ...base, ...logins });
    return csi({ storageClasses, credentials, ...props }, given);
  }
  const three = ["controller-expand", "node-publish", "provisioner"];
  const four = [...three, "controller-publish"].sort();

  test.each([
    ["driver 3 on Prism Element", {}, { prism: element }, four, four],
    ["driver 2", {}, { prism: element, chart: { version: "2.6.10" } }, three, three],
    ["Prism Central", {}, {}, three, three],
    ["an API key", { prismCentralApiKey: password }, {}, [], []],
    ["an API key and a file server", { prismCentralApiKey: password, fileServer }, {}, three, []],
    ["an API key, on Prism Element", { prismCentralApiKey: password }, { prism: element }, four, four],
  ])("name the Secret for the right uses with %s", (_, logins, props, dynamic, volume) => {
    const uses = resources(withLogins(logins, props).stack, "kubernetes_storage_class_v1").map(({ parameters }) =>
      Object.keys(parameters).flatMap((key) => /\/(.*)-secret-name$/.exec(key)?.[1] ?? []),
    );
    expect(uses).toEqual([dynamic, [], volume]);
  });

  test("keep a controller-publish Secret that the user already named", () => {
    const parameters = {
      "csi.storage.k8s.io/controller-publish-secret-name": "mine",
      "csi.storage.k8s.io/controller-publish-secret-namespace": "mine",
    };
    const classes = [{ type: "volume", storageContainer: "pool", parameters }];
    const { stack } = csi({ prism: element, storageContainer: undefined, storageClasses: classes });
    const [resource] = resources(stack, "kubernetes_storage_class_v1");
    expect(resource.parameters).toMatchObject(parameters);
    expect(resource.lifecycle).toBeUndefined();
  });

  test("that make shares ask for the file server's login", () => {
    expect(warningsOf(withLogins({}, {}).construct)).toEqual([expect.stringContaining("Set `fileServer`")]);
    expect(warningsOf(withLogins({ fileServer }, {}).construct)).toEqual([]);
  });

  test("an API key needs driver 3.3.8", () => {
    const at = (version) => withLogins({ prismCentralApiKey: password }, { chart: { version } }).construct.helmValues;
    expect(discreetRefusal(() => at("3.3.7"))).toContain("chart 3.3.7 cannot log in with prismCentralApiKey");
    for (const version of ["3.3.8", "v3.10.0"]) expect(at(version).authType).toBe("service-auth");
  });
});

test("Terraform addresses stay as released", () => {
  const { resource } = JSON.parse(Testing.synth(csi().stack));
  expect(Object.keys(resource).flatMap((type) => Object.keys(resource[type]).map((name) => `${type}.${name}`))).toEqual(
    [
      "helm_release.csi_release_9F98DDD1",
      "kubernetes_config_map_v1.csi_secret_receipt_2A256872",
      "kubernetes_namespace_v1.csi_namespace_03973391",
      "kubernetes_secret_v1.csi_secret_8290FEBA",
      "kubernetes_storage_class_v1.csi_class-nutanix-volume_F09BF466",
      "terraform_data.cluster_reached_676A571A",
    ],
  );
});

describe("bad input", () => {
  const volume = { type: "volume", storageContainer: "pool" };
  test.each([
    ["a scheme", { prism: { ...central, endpoint: `https://admin:${password}@pc` } }, "prism.endpoint has a scheme"],
    ["a port in the endpoint", { prism: { ...central, endpoint: "pc:9440" } }, "prism.endpoint holds a colon"],
    ["an IPv6 address", { prism: { ...central, endpoint: "fd00::1" } }, "prism.endpoint holds a colon"],
    ["a blank after the endpoint", { prism: { ...central, endpoint: "pc " } }, "prism.endpoint is no host name"],
    ...[0, 65536, 94.4, NaN].map((port) => [
      `port ${port}`,
      { prism: { ...central, port } },
      "prism.port must be a whole number",
    ]),
    ["no kind of endpoint", { prism: { endpoint: "pc" } }, 'prism.kind is "": use central, or element'],
    ["Prism Central with chart 2", { chart: { version: "2.6.10" } }, "chart 2.6.10 cannot use Prism Central"],
    ["a version range", { chart: { version: ">=2" } }, 'chart.version is ">=2"'],
    ["a password among the values", { chart: { values: { pcPassword: password } } }, "chart.values sets pcPassword"],
    [
      "an unknown Prism Element",
      { prism: { ...element, name: "pe2" } },
      'main/nutanix has no Prism Element named "pe2". Set prism.name to one of: pe1',
    ],
    ["a bad namespace", { namespace: "Storage" }, 'namespace is "Storage": use up to 63'],
    ["no class", { storageContainer: undefined }, "has no storage class"],
    ["an empty container", { storageContainer: "" }, 'storageContainer of the class "nutanix-volume" is empty'],
    ["two classes of one name", { storageClasses: [volume] }, 'two storage classes are named "nutanix-volume"'],
    [
      "two default classes",
      { storageClasses: ["a", "b"].map((name) => ({ ...volume, name, isDefault: true })) },
      "several storage classes have isDefault",
    ],
    [
      "a class that names another Secret",
      { storageClasses: [{ ...volume, parameters: { "csi.storage.k8s.io/provisioner-secret-namespace": "default" } }] },
      "storageClasses[0] sets csi.storage.k8s.io/provisioner-secret-namespace",
    ],
    ["no way of delivery", { connection: undefined }, "has no connection to the workload cluster"],
  ])("refuses %s", (_, props, message) => {
    expect(discreetRefusal(() => csi(props))).toContain(`main/csi: ${message}`);
  });

  test("refuses a colon in the user, naming the file that it came from", () => {
    const context = setUp();
    const path = folder({ credentials: credentialsFile(`admin:${password}`, password) });
    const credentials = NutanixCredentials.fromFile(context.stack, "file", { path });
    expect(discreetRefusal(() => csi({ credentials }, context))).toContain(
      `main/csi: the username in ${path}/credentials holds a colon`,
    );
  });

  const configMap = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } };
  test.each([
    ["an empty selector", { clusterSelector: {} }, "clusterSelector is empty"],
    [
      "a selector of empty parts",
      { clusterSelector: { matchLabels: {}, matchExpressions: [] } },
      "clusterSelector is empty",
    ],
    ["no manifests", { manifests: [] }, "manifests is empty"],
    [
      "a Secret's bare data",
      { manifests: [{ key: `pe:9440:admin:${password}` }] },
      "manifests[0] has no apiVersion, kind, metadata.name",
    ],
    [
      "a manifest without metadata",
      { manifests: [configMap, { apiVersion: "v1", kind: "Secret", name: "a" }] },
      "manifests[1] has no metadata.name",
    ],
    [
      "more than a Secret holds",
      { manifests: [{ ...configMap, data: { a: "a".repeat(2 ** 20) } }] },
      "the manifests pass a Secret's limit",
    ],
    ["an unknown strategy", { strategy: "Always" }, 'strategy is "Always"'],
    ["a long name", { name: "a".repeat(54) }, `name is "${"a".repeat(54)}": use at most 53`],
    ["a short revision key", { revisionKey: "key" }, "revisionKey is shorter than 32 characters"],
  ])("a ClusterResourceSet refuses %s", (_, props: any, message) => {
    const { stack, connection } = setUp();
    const good = { connection, name: "set", clusterSelector: { matchLabels: { a: "b" } }, manifests: [configMap] };
    expect(discreetRefusal(() => new ClusterResourceSet(stack, "set", { ...good, ...props }))).toContain(
      `main/set: ${message}`,
    );
  });
});
