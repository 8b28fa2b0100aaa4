import * as fs from "node:fs";
import * as path from "node:path";
import { TerraformStack, TerraformVariable } from "cdktf";
import { Construct } from "constructs";
import { unzipSync } from "fflate";
import { parseAllDocuments } from "yaml";
import { NutanixCredentials, NutanixCsi, OpenShiftCredentials } from "../../lib";
import { Emulator, startEmulator } from "../../lib/emulator";
import {
  awkwardLoginJson,
  awkwardPassword,
  awkwardUser,
  chartFiles,
  credentialsFile,
  requestFile,
  scratchFolders,
} from "../nutanix/fixtures";
import { LiveCluster } from "../nutanix/live-cluster";
import { withBase64Decoded } from "../support/base64";
import { Deployment } from "../support/deployment";
import { testedEngines } from "../support/full";

const folder = scratchFolders();
const allSources = ["literal", "variable", "file", "ephemeral"] as const;
type Source = (typeof allSources)[number];

const components = ["openshift-machine-api", "openshift-cloud-controller-manager"];
const sets = "/apis/addons.cluster.x-k8s.io/v1beta2/namespaces/default/clusterresourcesets";
const cloudCredentials = "/apis/operator.openshift.io/v1/cloudcredentials";
const upgradeableTo = "cloudcredential.openshift.io/upgradeable-to";

/** The mark survives every kind of escaping, so a search for it finds a leak in any form but base64. */
const passwordOf = (source: Source, mark = "first") => `${mark}-${source}-mark ${awkwardPassword}`;
const csiKey = (password: string) => ({ key: `pc.example.com:9440:${awkwardUser}:${password}` });
const openShiftData = (source: Source, mark = "first") => {
  const login = awkwardLoginJson.replace('"password":"', `"password":"${mark}-${source}-mark `);
  return { credentials: `[{"type":"basic_auth","data":{"prismCentral":${login},"prismElements":null}}]` };
};

/** Whose passwords a text gives away, plainly or under up to two layers of base64. */
function leaks(text: string) {
  const layers = withBase64Decoded(text);
  return allSources.filter((source) => layers.includes(`-${source}-mark`));
}

let emulator: Emulator;
/** `main` is workload, management and OpenShift cluster at once. `other` gets what the wrappers hold. */
let main: LiveCluster;
let other: LiveCluster;

beforeAll(async () => {
  emulator = await startEmulator({ workloads: false });
  [main, other] = await Promise.all([LiveCluster.create(emulator, folder()), LiveCluster.create(emulator, folder())]);
  await Promise.all([main.addDefinition("clusterresourcesets"), main.addDefinition("cloudcredentials")]);
  await main.addNamespaces(...components);
  await main.create(cloudCredentials, {
    apiVersion: "operator.openshift.io/v1",
    kind: "CloudCredential",
    metadata: { name: "cluster" },
    spec: { credentialsMode: "Manual" },
  });
});
afterAll(() => emulator?.stop());

describe.each(testedEngines)("one credential, every consumer, on %s", (engine) => {
  // To save time, OpenTofu gets the sources that depend on the engine. The OpenShift test gives it a file.
  const sources: readonly Source[] = engine === "terraform" ? allSources : ["variable", "ephemeral"];
  const chart = folder(chartFiles("3.7.1"));
  const file = path.join(folder(), "credentials");
  let deployment: Deployment;

  function declare(stack: TerraformStack, scope: Construct, source: Source, mark: string) {
    if (source === "file") return NutanixCredentials.fromFile(scope, "nutanix", { path: file });
    let password = passwordOf(source, mark);
    if (source !== "literal") {
      const variable = new TerraformVariable(stack, `${source}_password`, { type: "string", sensitive: true });
      if (source === "ephemeral") variable.addOverride("ephemeral", true);
      password = variable.stringValue;
    }
    const revision = source === "ephemeral" ? `revision ${mark}` : undefined;
    return new NutanixCredentials(scope, "nutanix", { prismCentral: { username: awkwardUser, password }, revision });
  }

  function configure(mark: string, release = "4.17") {
    fs.writeFileSync(
      file,
      `\uFEFF# saved on Windows\n${credentialsFile(awkwardUser, passwordOf("file", mark))}---\n`.replaceAll(
        "\n",
        "\r\n",
      ),
    );
    deployment.env.TF_VAR_variable_password = passwordOf("variable", mark);
    deployment.env.TF_VAR_ephemeral_password = passwordOf("ephemeral", mark);
    deployment.synth((stack) => {
      const connection = main.connect(stack, "cluster");
      for (const source of sources) {
        const scope = new Construct(stack, source);
        const credentials = declare(stack, scope, source, mark);
        const csi = {
          credentials,
          prism: { kind: "central", endpoint: "pc.example.com" },
          namespace: `csi-${source}`,
          storageClasses: [{ type: "volume", name: source, storageContainer: "pool ${a}" }],
        } as const;
        new NutanixCsi(scope, "direct", { ...csi, connection, chart: { name: chart, install: source === "variable" } });
        const clusterSelector = { matchLabels: { csi: "nutanix" } };
        new NutanixCsi(scope, "wrapped", { ...csi, clusterResourceSet: { connection, name: source, clusterSelector } });
        new OpenShiftCredentials(scope, "manual", {
          connection,
          credentials,
          requestsDirectory: folder(
            Object.fromEntries(components.map((name) => [`${name}.yaml`, requestFile(name, name, source)])),
          ),
          upgradeableTo: source === "variable" ? release : undefined,
        });
        new OpenShiftCredentials(scope, "passthrough", {
          connection,
          credentials,
          mode: "Passthrough",
          rootSecret: { namespace: "kube-system", name: source },
          requests: [{ name: "copy", secretRef: { namespace: "default", name: `copy-${source}` } }],
        });
      }
    });
  }

  async function expectDelivered(mark: string) {
    const wrapped: string[] = [];
    for (const source of sources) {
      expect(await main.secretText(`csi-${source}`, "nutanix-csi-credentials")).toEqual(
        csiKey(passwordOf(source, mark)),
      );
      for (const [namespace, name] of [
        ...components.map((name) => [name, source]),
        ["kube-system", source],
        ["default", `copy-${source}`],
      ]) {
        expect(await main.secretText(namespace, name)).toEqual(openShiftData(source, mark));
      }
      wrapped.push((await main.secretText("default", source))["manifests.yaml"]);
    }
    other.apply(wrapped.join(""));
    for (const source of sources) {
      const [direct, copy] = await Promise.all(
        [main, other].map((cluster) => cluster.secret(`csi-${source}`, "nutanix-csi-credentials")),
      );
      expect({ type: copy.type, data: copy.data }).toEqual({ type: "Opaque", data: direct.data });
    }
  }

  const annotation = async () => (await main.get(`${cloudCredentials}/cluster`)).metadata.annotations?.[upgradeableTo];

  beforeAll(async () => {
    deployment = await Deployment.create(engine);
    configure("first");
    await deployment.run("plan", "-out=saved.plan");
    await deployment.run("apply", "saved.plan");
  });
  afterAll(async () => {
    // The other engine uses the same clusters, whichever of these tests ran.
    if (JSON.parse(deployment.stateText()).resources.length > 0) await deployment.destroy();
    deployment.remove();
  });

  test("stores the exact bytes of an awkward password, from each source and by each way", async () => {
    await expectDelivered("first");
    expect(await annotation()).toBe("4.17");
  });

  test("lists a wrapper of the resource-set type that embeds the namespace too", async () => {
    expect((await main.get(`${sets}/variable`)).spec).toEqual({
      clusterSelector: { matchLabels: { csi: "nutanix" } },
      strategy: "Reconcile",
      resources: [{ kind: "Secret", name: "variable" }],
    });
    expect((await main.secret("default", "variable")).type).toBe("addons.cluster.x-k8s.io/resource-set");
    const embedded = parseAllDocuments((await main.secretText("default", "variable"))["manifests.yaml"]);
    expect(embedded.map((document) => document.get("kind"))).toEqual(["Namespace", "Secret", "StorageClass"]);
  });

  test("names the Secret that it created, in the storage class and in the chart's values", async () => {
    other.apply((await main.secretText("default", "variable"))["manifests.yaml"]);
    for (const cluster of [main, other]) {
      const { parameters, provisioner } = await cluster.get("/apis/storage.k8s.io/v1/storageclasses/variable");
      expect(provisioner).toBe("csi.nutanix.com");
      expect(parameters).toEqual({
        storageType: "NutanixVolumes",
        storageContainer: "pool ${a}",
        "csi.storage.k8s.io/fstype": "xfs",
        "csi.storage.k8s.io/provisioner-secret-name": "nutanix-csi-credentials",
        "csi.storage.k8s.io/provisioner-secret-namespace": "csi-variable",
        "csi.storage.k8s.io/node-publish-secret-name": "nutanix-csi-credentials",
        "csi.storage.k8s.io/node-publish-secret-namespace": "csi-variable",
        "csi.storage.k8s.io/controller-expand-secret-name": "nutanix-csi-credentials",
        "csi.storage.k8s.io/controller-expand-secret-namespace": "csi-variable",
      });
      const { labels } = (await cluster.get("/api/v1/namespaces/csi-variable")).metadata;
      expect(labels["pod-security.kubernetes.io/enforce"]).toBe("privileged");
    }
    const { data } = await main.get("/api/v1/namespaces/csi-variable/configmaps/chart-values");
    expect(JSON.parse(data.values)).toEqual({
      createSecret: false,
      createPrismCentralSecret: false,
      pcSecretName: "nutanix-csi-credentials",
    });
  });

  test("keeps each source's password out of the places that the docs list, and the revision key out of all", () => {
    const entries = unzipSync(fs.readFileSync(path.join(deployment.directory, "saved.plan")));
    const plan = Buffer.concat(Object.values(entries)).toString("latin1");
    expect(leaks(deployment.configuration())).toEqual(sources.filter((source) => source === "literal"));
    expect(leaks(plan)).toEqual(sources.filter((source) => source === "literal" || source === "variable"));
    expect(leaks(deployment.stateText())).toEqual([]);

    const key = fs.readFileSync(path.join(deployment.directory, "kubecreds-revision.key"), "utf8");
    expect(key).toMatch(/^[0-9a-f]{64}$/);
    for (const text of [deployment.configuration(), plan, deployment.stateText()]) expect(text).not.toContain(key);
  });

  test("plans nothing after another synth", async () => {
    configure("first");
    expect(await deployment.plannedChanges()).toEqual([]);
  });

  // This is about the Kubernetes provider, which is the same on both engines.
  if (engine === "terraform") {
    test("a refused rotation fails with the server's reason and loses nothing, and the next apply completes it", async () => {
      const before = await main.secret(components[0], "variable");
      const thaw = await main.freezeSecrets(components[0], "change freeze until Monday");
      try {
        configure("second", "4.18");
        expect(await deployment.refused("apply", "-auto-approve")).toContain("change freeze until Monday");
      } finally {
        await thaw();
      }
      expect(await main.secret(components[0], "variable")).toEqual(before);
      expect(await annotation()).toBe("4.17");

      await deployment.apply();
      await expectDelivered("second");
      expect(await annotation()).toBe("4.18");
    });
  }

  test("one change of password updates every Secret in place, in one apply", async () => {
    const { uid } = (await main.secret("csi-variable", "nutanix-csi-credentials")).metadata;
    configure("third", "4.18");
    expect(await deployment.apply()).toMatch(/0 added, \d+ changed, 0 destroyed/);
    await expectDelivered("third");
    expect((await main.secret("csi-variable", "nutanix-csi-credentials")).metadata.uid).toBe(uid);
    expect(leaks(deployment.stateText())).toEqual([]);
  });

  test("destroy removes the release, then the Secret, and leaves nothing", async () => {
    const output = await deployment.destroy();
    const releaseGone = output.search(/helm_release\.variable_direct_\w+: Destruction complete/);
    expect(releaseGone).toBeGreaterThan(0);
    expect(output.search(/kubernetes_secret_v1\.variable_direct_\w+: Destroying/)).toBeGreaterThan(releaseGone);

    expect(await main.names("/api/v1/secrets")).toEqual([]);
    expect((await main.names("/api/v1/configmaps")).filter((name) => name.endsWith("-receipt"))).toEqual([]);
    expect((await main.names("/api/v1/namespaces")).filter((name) => name.startsWith("csi-"))).toEqual([]);
    expect(await main.names("/apis/storage.k8s.io/v1/storageclasses")).toEqual([]);
    expect(await main.names(sets)).toEqual([]);
    expect(await annotation()).toBeUndefined();
    expect((await main.get(`${cloudCredentials}/cluster`)).spec.credentialsMode).toBe("Manual");
  });

  test("printed no password along the way", () => {
    expect(deployment.transcript).toContain("Apply complete");
    expect(leaks(deployment.transcript)).toEqual([]);
  });
});
