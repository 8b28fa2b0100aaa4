// Deploys a stack to the emulator, and looks inside its cluster. See "From jest" in docs/emulator.md.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { App, LocalBackend } from "cdktf";
import {
  Emulator,
  findProgram,
  kubernetesRequest,
  startEmulator,
  terraformEnvironment,
} from "cdktf-kubecreds/emulator";
import { ShopStack } from "./stack";

jest.setTimeout(300_000); // the first run downloads Terraform and Kubernetes

const folder = mkdtempSync(join(tmpdir(), "shop-"));
let emulator: Emulator;

beforeAll(async () => {
  emulator = await startEmulator();
});

afterAll(async () => {
  await emulator?.stop();
  rmSync(folder, { recursive: true });
});

test("the cluster has the web namespace", async () => {
  const app = new App({ outdir: folder });
  // State of its own, and below an environment of its own, keep the test away from your real deployment.
  new LocalBackend(new ShopStack(app, "shop"), { path: join(folder, "terraform.tfstate") });
  app.synth();

  const env = { PATH: process.env.PATH, HOME: folder, ...emulator.env, ...(await terraformEnvironment()) };
  const terraform = await findProgram("terraform");
  for (const args of [["init"], ["apply", "-auto-approve"]]) {
    await promisify(execFile)(terraform, args, { cwd: join(folder, "stacks", "shop"), env });
  }

  const [id] = await emulator.request<string[]>("GET", "/kube");
  const reply = await kubernetesRequest(await emulator.kubeconfig(id), "GET", "/api/v1/namespaces/web");
  expect(reply.status).toBe(200);
});
