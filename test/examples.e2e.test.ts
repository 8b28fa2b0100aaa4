import * as fs from "node:fs";
import * as path from "node:path";
import { startEmulator } from "../lib/emulator";
import { withBase64Decoded } from "./support/base64";
import { Deployment } from "./support/deployment";

const examples = path.resolve(__dirname, "../examples");
const has = (name: string, file: string) => fs.existsSync(path.join(examples, name, file));
// One that is a project of its own runs from its folder, in a test of its own.
const apps = fs.readdirSync(examples).filter((name) => has(name, "main.ts") && !has(name, "cdktf.json"));

let deployment: Deployment;

beforeAll(async () => {
  deployment = await Deployment.create("terraform");
  // For the examples that connect to an existing cluster. They read the file at synth, and contact nothing.
  const kubeconfig = path.join(deployment.root, "cluster.yaml");
  const emulator = await startEmulator({ controlPlanes: false });
  fs.writeFileSync(kubeconfig, (await emulator.createCluster()).kubeconfig);
  await emulator.stop();
  expect(withBase64Decoded(fs.readFileSync(kubeconfig, "utf8"))).toContain("PRIVATE KEY");
  jest.replaceProperty(process, "env", {
    CDKTF_OUTDIR: path.join(deployment.root, "cdktf.out"),
    CLUSTER_KUBECONFIG: kubeconfig,
  });
});

afterAll(() => {
  jest.restoreAllMocks();
  deployment.remove();
});

test.each(apps)("examples/%s synthesizes a stack of that name, which Terraform finds valid", async (name) => {
  jest.requireActual(path.join(examples, name, "main.ts"));
  const stack = deployment.at(name);

  expect(Object.keys(JSON.parse(stack.configuration()).resource)).toContainEqual(expect.stringMatching(/^kubernetes_/));
  expect(withBase64Decoded(stack.configuration())).not.toContain("PRIVATE KEY");
  expect(JSON.parse((await stack.run("validate", "-json")).stdout)).toMatchObject({ valid: true, diagnostics: [] });
});
