import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { findProgram } from "../../lib/emulator";
import { KUBECREDS, start } from "../cli/kubecreds-process";
import { failure } from "./cli-runner";

const repository = path.resolve(__dirname, "../..");
const root = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds project "));
const APP = `
const { App, TerraformStack } = require("cdktf");
const { Construct } = require("constructs");
const { Cluster, KubeconfigReset, OvhKubeProvider } = require(${JSON.stringify(path.join(repository, "lib/cluster"))});
const app = new App();
const [eu, ops] = ["eu", "ops"].map((name) => new TerraformStack(app, name));
for (const stack of [eu, ops]) new OvhKubeProvider(stack, "ovh");
const team = new Construct(eu, "team");
new KubeconfigReset(team, "rotate", { cluster: new Cluster(team, "k8s", { name: "shop", region: "GRA11" }) });
new KubeconfigReset(eu, "rotate", { cluster: Cluster.fromAttributes(eu, "old", { kubeId: "1234-abcd" }) });
new KubeconfigReset(ops, "rotate", { cluster: new Cluster(eu, "tools", { region: "GRA11" }) });
app.synth();`;

async function kubecreds(args: string[], env = {}, cwd = root) {
  const base = {
    PATH: path.dirname(process.execPath),
    HOME: root,
    CHECKPOINT_DISABLE: "1",
    DISABLE_VERSION_CHECK: "1",
  };
  const engine = { TERRAFORM_BINARY_NAME: await findProgram("terraform") };
  return start(process.execPath, [...KUBECREDS, ...args, "--yes"], cwd, { ...base, ...engine, ...env }).finished;
}

let synthesis: { code: number; output: string };

beforeAll(async () => {
  fs.symlinkSync(path.join(repository, "node_modules"), path.join(root, "node_modules"));
  fs.writeFileSync(path.join(root, "app.js"), APP);
  const project = {
    language: "typescript",
    app: "node --require tsx/cjs app.js",
    output: "build",
    sendCrashReports: "false",
  };
  fs.writeFileSync(path.join(root, "cdktf.json"), JSON.stringify({ ...project, projectId: "test" }));
  synthesis = await kubecreds(["rotate"]);
});
afterAll(() => fs.rmSync(root, { recursive: true }));

test("it synthesizes with the project's cdktf, and lists the resets when there are several", () => {
  expect(synthesis).toEqual(failure(/There are 3 rotations/));
  expect(synthesis.output).toMatch(/eu\/team\/rotate +ovhkube_kubeconfig_reset\.team_rotate_\w{8} +\(cluster shop\)/);
  expect(synthesis.output).toMatch(/ops\/rotate +ovhkube_kubeconfig_reset\.rotate +\(cluster tools\)/);
});

test.each([
  [["--var", "hunter2"], {}, /^error: Each --var must have the form name=value.\n$/],
  [["--var-file", "absent.tfvars"], {}, /"absent.tfvars" does not exist/],
  [["--skip-synth", "--output", "elsewhere"], {}, /manifest.json does not exist. Leave out --skip-synth/],
  [["--older-than", "soon"], {}, /Give a duration above zero/],
  [["--skip-synth", "--report", "absent/proof.json"], {}, /--report "absent\/proof.json" cannot be written/],
  [[], { TERRAFORM_BINARY_NAME: "no-such-engine" }, /Cannot find no-such-engine/],
])("%j with %j is refused at once", async (args, env, message) => {
  expect(await kubecreds(["rotate", ...args], env)).toEqual(failure(message));
});

test("a folder that is no project is refused", async () => {
  expect(await kubecreds(["reset"], {}, path.join(root, "build"))).toEqual(failure(/build has no cdktf.json/));
});
