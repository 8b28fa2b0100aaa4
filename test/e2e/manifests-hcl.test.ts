import * as fs from "node:fs";
import * as path from "node:path";
import { parse, stringify } from "yaml";
import { ClusterConnection, Manifests } from "../../lib";
import { installProvider, PROVIDER_SOURCE } from "../../lib/bindings/install";
import { kubernetesRequest } from "../../lib/emulator";
import { configMap } from "../connection/objects";
import { withBase64Decoded } from "../support/base64";
import { useCloud } from "../support/cloud";

const MANUAL = fs.readFileSync(path.join(__dirname, "../../docs/manifests.md"), "utf8");
const cloud = useCloud("terraform");
let kubeconfig: string;
beforeAll(async () => void ({ kubeconfig } = await cloud.emulator.createCluster()));

const live = async (name: string) =>
  (await kubernetesRequest<any>(kubeconfig, "GET", `/api/v1/namespaces/default/configmaps/${name}`)).body;

test("the manual's plain HCL deploys, and the taint of a failed creation deletes only what has left the code", async () => {
  const deployment = cloud.deployment.at("hcl");
  const write = (name: string, text: string) => fs.writeFileSync(path.join(deployment.directory, name), text);
  const run = (...args: string[]) => deployment.start(...args).finished;
  const apply = (...objects: object[]) => {
    write("app.yaml", objects.map((object) => stringify(object)).join("---\n"));
    return run("apply", "-auto-approve");
  };
  fs.mkdirSync(deployment.directory, { recursive: true });
  const required = { ovhkube: { source: PROVIDER_SOURCE }, kubernetes: { source: "hashicorp/kubernetes" } };
  write("versions.tf.json", JSON.stringify({ terraform: { required_providers: required } }));
  write("main.tf", /```hcl\n([^]*?)```/.exec(MANUAL)![1]);
  write("kubeconfig.yaml", kubeconfig);
  installProvider(deployment.directory);
  expect(await run("init")).toMatchObject({ code: 0 });

  const failed = await apply(configMap("stays"), configMap("leaves"), configMap("Invalid"));
  expect(failed).toMatchObject({ code: 1, output: expect.stringContaining('objects["ConfigMap Invalid"]') });
  const { uid } = (await live("stays")).metadata;
  expect(await apply(configMap("stays"))).toMatchObject({ code: 0, output: expect.stringContaining("is tainted") });
  expect([(await live("stays")).metadata.uid, (await live("leaves")).reason]).toEqual([uid, "NotFound"]);
});

test("a credential plugin serves a stack's last Manifests until it is deleted, and stays out of state", async () => {
  const { clusters, users } = parse(kubeconfig);
  const [clientCertificateData, clientKeyData] = ["certificate", "key"].map((part) =>
    atob(users[0].user[`client-${part}-data`]),
  );
  const answer = path.join(cloud.deployment.root, "credential.json");
  fs.writeFileSync(
    answer,
    JSON.stringify({ kind: "ExecCredential", status: { clientCertificateData, clientKeyData } }),
  );
  const declare = (objects?: any[]) =>
    cloud.deployment.synth((stack) => {
      const connection = ClusterConnection.fromCredentials(stack, "k8s", {
        host: clusters[0].cluster.server,
        clusterCaCertificate: atob(clusters[0].cluster["certificate-authority-data"]),
        exec: { command: "sh", args: ["-c", 'cat "$answerFile"'], env: { answerFile: answer } },
      });
      if (objects) new Manifests(stack, "app", { connection, objects });
    });

  await declare([configMap("plugin", { a: "1" })]).apply();
  expect((await live("plugin")).data).toEqual({ a: "1" });
  expect(withBase64Decoded(cloud.deployment.stateText())).not.toMatch(/PRIVATE KEY|answerFile/);
  await declare().apply();
  expect((await live("plugin")).reason).toBe("NotFound");
});
