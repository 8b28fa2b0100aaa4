import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as cdktf from "cdktf";
import * as cdktn from "cdktn";
import { transformSync } from "esbuild";
import * as kubecreds from "../../lib";
import { startEmulator } from "../../lib/emulator";
import { appsIn } from "../released/addresses";

const examples = path.join(__dirname, "../../examples");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-cdktn-"));

beforeAll(async () => {
  const emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  process.env.CLUSTER_KUBECONFIG = path.join(folder, "cluster.yaml");
  fs.writeFileSync(process.env.CLUSTER_KUBECONFIG, (await emulator.createCluster()).kubeconfig);
  await emulator.stop();
});

afterAll(() => fs.rmSync(folder, { recursive: true }));

/** The app of an example, not yet synthesized, with what it imports from cdktf taken from `framework`. */
function appOf(name: string, framework: any) {
  const source = fs.readFileSync(path.join(examples, name, "main.ts"), "utf8").replace("app.synth()", "keep(app)");
  const modules = { cdktf: framework, "cdktf-kubecreds": kubecreds };
  const load = (id: string) => modules[id] ?? jest.requireActual(id.replace(/^\./, path.join(examples, name)));
  const { code } = transformSync(source, { loader: "ts", format: "cjs" });
  let app: any;
  process.env.CDKTF_OUTDIR = fs.mkdtempSync(path.join(folder, "out-"));
  new Function("require", "__dirname", "keep", code)(load, path.join(examples, name), (made) => (app = made));
  return app;
}

function filesFrom(app: any) {
  app.synth();
  const stacks = path.join(app.outdir, "stacks");
  const files = fs.readdirSync(stacks, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".json"));
  // The comments name the framework and its version.
  const read = (file: string) =>
    JSON.parse(fs.readFileSync(path.join(stacks, file), "utf8"), (key, value) => (key === "//" ? undefined : value));
  return Object.fromEntries(files.map((file) => [file, read(file)]));
}

describe.each(appsIn(examples))("examples/%s is the same in a cdktn app", (name) => {
  test("through app.synth", () => {
    const expected = filesFrom(appOf(name, cdktf));
    expect(Object.keys(expected)).toContainEqual(expect.stringMatching(/\/cdk\.tf\.json$/));
    expect(filesFrom(appOf(name, cdktn))).toEqual(expected);
  });

  test("through Testing.synth", () => {
    const [expected, actual] = [cdktf, cdktn].map((framework) =>
      JSON.parse(framework.Testing.synth(appOf(name, framework).node.children[0], true)),
    );
    expect(Object.keys(expected.resource)).toContainEqual(expect.stringMatching(/^kubernetes_/));
    expect(actual).toEqual(expected);
  });
});

test("a cdktn stack reaches a cluster in another, and its contents stay tied to the cluster", () => {
  const app = new cdktn.App({ outdir: path.join(folder, "two-stacks") });
  const [first, second] = ["first", "second"].map((name) => new cdktn.TerraformStack(app, name));
  for (const stack of [first, second]) new kubecreds.OvhKubeProvider(stack, "ovh");
  const connection = new kubecreds.Cluster(first, "prod", { region: "GRA11" }).connect(second);
  new kubecreds.ClusterAccess(second, "ci", { connection, namespace: "app", role: "view" });

  const { data, resource } = filesFrom(app)["second/cdk.tf.json"];
  expect(Object.keys(data)).toContain("terraform_remote_state");
  expect(resource.kubernetes_service_account_v1.ci.lifecycle.replace_triggered_by).toContainEqual(
    expect.stringMatching(/^ovhkube_connection\..*\.contents$/),
  );
});
