import * as fs from "node:fs";
import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { parseAllDocuments } from "yaml";
import { Cluster, ClusterReset, ClusterResourceSet, NutanixCredentials, NutanixCsi, OvhKubeProvider } from "../../lib";
import { Emulator, startEmulator } from "../../lib/emulator";
import { awkwardPassword, awkwardUser, chartFiles, credentialsFile, scratchFolders } from "../nutanix/fixtures";
import { customResourceDefinition, LiveCluster } from "../nutanix/live-cluster";
import { Deployment } from "../support/deployment";
import { testInFullRun } from "../support/full";

const folder = scratchFolders();
const set = "/apis/addons.cluster.x-k8s.io/v1beta2/namespaces/default/clusterresourcesets/extras";
const variable = (stack: TerraformStack, id: string, sensitive = true) =>
  new TerraformVariable(stack, id, { sensitive });

let emulator: Emulator;
beforeAll(async () => void (emulator = await startEmulator({ workloads: false })));
afterAll(() => emulator?.stop());

describe("on a cluster that the same stack creates", () => {
  const chart = folder(chartFiles("2.6.10"));
  const clusterApi = folder({
    "Chart.yaml": "apiVersion: v2\nname: cluster-api\nversion: 1.0.0\n",
    "crds/sets.yaml": JSON.stringify(customResourceDefinition("clusterresourcesets")),
  });
  const elements =
    "    prismElements:\n    - {name: pe1, username: one, password: a}\n    - {name: pe2, username: 007123, password: 'b:c'}\n";
  const file = folder({ credentials: credentialsFile("central", "unused", elements) });
  const key = "0123456789abcdef".repeat(2);
  let deployment: Deployment;
  let live: LiveCluster;

  const policy = {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name: "deny" },
    spec: { podSelector: {}, ingress: [] },
  };
  const secret = (password: string) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "login", labels: { "//": "007" } },
    stringData: { login: `${awkwardUser} $${password}}`, "${key}": "no\n---\n" },
  });

  function configure(tier: string, wipe = "1") {
    deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = new Cluster(stack, "prod", { name: "prod", region: "GRA11", deletionProtection: false });
      new ClusterReset(stack, "wipe", { cluster, triggers: { wipe } });
      new TerraformOutput(stack, "id", { value: cluster.kubeId });
      const connection = cluster.connect();
      const revisionKey = variable(stack, "key").stringValue;
      const [password, port] = [variable(stack, "password").stringValue, variable(stack, "port").numberValue];
      const fileServer = { host: "files.example.com", username: "csi", password };
      new NutanixCsi(stack, "by-key", {
        connection,
        credentials: new NutanixCredentials(stack, "api-key", { prismCentralApiKey: password, revisionKey }),
        prism: { kind: "central", endpoint: "pc.example.com", port },
        chart: { install: false },
        storageClasses: [],
      });
      new NutanixCsi(stack, "csi", {
        connection,
        credentials: NutanixCredentials.fromFile(stack, "nutanix", { path: file, revisionKey, fileServer }),
        prism: { kind: "element", name: "pe2", endpoint: "10.0.0.5", port },
        chart: { name: chart, version: "2.6.10", values: { nodeSelector: {}, note: "${a}" } },
        namespace: "storage",
        secretName: "ntnx-secret",
        storageContainer: "pool",
        storageClasses: [
          { type: "file", nfsServer: "files.example.com", nfsPath: "/share" },
          { type: "dynamicfile", nfsServerName: "files", isDefault: true },
        ],
      });
      new ClusterResourceSet(stack, "extras", {
        connection,
        name: "extras",
        clusterSelector: { matchLabels: { tier } },
        manifests: [policy, secret(password)],
        revisionKey,
        dependsOn: [new Release(stack, "cluster-api", { name: "cluster-api", chart: clusterApi })],
      });
    });
  }

  async function deploy() {
    await deployment.apply();
    live = await LiveCluster.open(await emulator.kubeconfig(deployment.output("id")), folder());
  }

  async function expectInstalled() {
    expect(await live.secretText("ntnx-system", "nutanix-csi-credentials")).toEqual({
      host: "pc.example.com",
      port: "9441",
      key_type: "api-key",
      key_value: awkwardPassword,
      auth_type: "service-auth",
    });
    expect(await live.secretText("storage", "ntnx-secret")).toEqual({
      key: "10.0.0.5:9441:007123:b:c",
      "files-key": `files.example.com:csi:${awkwardPassword}`,
    });
    const { data } = await live.get("/api/v1/namespaces/storage/configmaps/chart-values");
    expect(JSON.parse(data.values)).toEqual({
      createSecret: false,
      secretName: "ntnx-secret",
      nodeSelector: {},
      note: "${a}",
    });
    const embedded = parseAllDocuments((await live.secretText("default", "extras"))["manifests.yaml"]);
    expect(embedded.map((document) => document.toJS())).toEqual([policy, secret(awkwardPassword)]);
    expect((await live.get(set)).spec.resources).toEqual([{ kind: "Secret", name: "extras" }]);
  }

  beforeAll(async () => {
    const variables = { TF_VAR_key: key, TF_VAR_port: "9441", TF_VAR_password: awkwardPassword };
    deployment = await Deployment.create("terraform", { ...emulator.env, ...variables });
    configure("gold");
    await deploy();
  });
  afterAll(() => deployment?.remove());

  test("the first apply installs chart 2 for a Prism Element, an API key, and a set of any manifests", expectInstalled);

  test("the Files classes refer to the Secret only where the driver logs in", async () => {
    const { items } = await live.get("/apis/storage.k8s.io/v1/storageclasses");
    expect(items.map(({ metadata }) => metadata.name)).toEqual([
      "nutanix-dynamicfile",
      "nutanix-file",
      "nutanix-volume",
    ]);
    const [dynamic, share] = items;
    expect(share.parameters).toEqual({
      storageType: "NutanixFiles",
      nfsServer: "files.example.com",
      nfsPath: "/share",
    });
    expect(dynamic.metadata.annotations).toEqual({ "storageclass.kubernetes.io/is-default-class": "true" });
    expect(dynamic.parameters).toMatchObject({
      storageType: "NutanixFiles",
      dynamicProv: "ENABLED",
      nfsServerName: "files",
      "csi.storage.k8s.io/provisioner-secret-name": "ntnx-secret",
      "csi.storage.k8s.io/provisioner-secret-namespace": "storage",
    });
  });

  test("with a revision key, a new selector replaces the set and its wrapper and changes nothing else", async () => {
    const before = await Promise.all([live.get(set), live.secret("default", "extras")]);
    configure("silver");
    expect(await deployment.apply()).toContain("2 added, 1 changed, 2 destroyed");
    const after = await Promise.all([live.get(set), live.secret("default", "extras")]);
    expect(after[0].spec.clusterSelector).toEqual({ matchLabels: { tier: "silver" } });
    after.forEach(({ metadata }, index) => expect(metadata.uid).not.toBe(before[index].metadata.uid));
    expect(fs.existsSync(path.join(deployment.directory, "kubecreds-revision.key"))).toBe(false);
    expect(deployment.stateText()).not.toContain(key);
  });

  // every-construct.test.ts also wipes a cluster that has these constructs.
  testInFullRun("everything is back in the apply that wipes the cluster", async () => {
    const { uid } = (await live.secret("storage", "ntnx-secret")).metadata;
    configure("silver", "2");
    await deploy();
    await expectInstalled();
    expect((await live.secret("storage", "ntnx-secret")).metadata.uid).not.toBe(uid);
  });
});

test("the plan refuses bad values in variables, and shows none even if they are not marked sensitive", async () => {
  const values = {
    endpoint: "https://pc-mark",
    port: "65536",
    user: "admin:user-mark",
    password: "password-mark\n",
    key: "key-mark",
  };
  const env = Object.fromEntries(Object.entries(values).map(([name, value]) => [`TF_VAR_${name}`, value]));
  const deployment = await Deployment.create("terraform", env);
  const live = await LiveCluster.create(emulator, folder());
  deployment.synth((stack) => {
    const [endpoint, port, user, password, key] = Object.keys(values).map((name) => variable(stack, name, false));
    const prismCentral = { username: user.stringValue, password: password.stringValue };
    new NutanixCsi(stack, "csi", {
      connection: live.connect(stack, "cluster"),
      credentials: new NutanixCredentials(stack, "nutanix", { prismCentral, revisionKey: key.stringValue }),
      prism: { kind: "central", endpoint: endpoint.stringValue, port: port.numberValue },
      chart: { install: false },
      storageContainer: "pool",
    });
  });
  const output = await deployment.refused("apply", "-auto-approve").finally(() => deployment.remove());
  expect(output).toContain("main/csi: prism.endpoint has a scheme");
  expect(output).toContain("main/csi: prism.port must be a whole number from 1 to 65535");
  expect(output).toContain("main/csi: the username in main/nutanix holds a colon");
  expect(output).toContain("main/nutanix: prismCentral.password holds a line break");
  expect(output).toContain("main/csi: revisionKey is shorter than 32 characters");
  expect(output).not.toContain("-mark");
  expect(await live.get("/api/v1/namespaces/ntnx-system")).toBeUndefined();
});
