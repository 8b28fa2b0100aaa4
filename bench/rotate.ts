import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startEmulator } from "../lib/emulator";
import { start } from "../test/cli/kubecreds-process";
import { Deployment } from "../test/support/deployment";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = Number(process.env.KUBECREDS_BENCH_ROUNDS ?? 3);
const REPOSITORY = join(__dirname, "..");

/** Both rotate the same deployed project, against a real API server. OVH's own minutes are left out, as they would hide all else. */
export async function measureRotate(): Promise<Row[]> {
  const emulator = await startEmulator({ workloads: false, operationMs: 0 });
  const deployment = await Deployment.create("terraform", emulator.env);
  const { root, program, directory } = deployment;
  const env = {
    ...deployment.env,
    TERRAFORM_BINARY_NAME: program,
    DISABLE_VERSION_CHECK: "1",
    CHECKPOINT_DISABLE: "1",
  };
  const timed = async (command: string, args: string[], cwd = root): Promise<number> => {
    const began = performance.now();
    const { code, output } = await start(command, args, cwd, env).finished;
    if (code !== 0 || output.includes("not checked")) throw new Error(`${args.join(" ")} failed:\n${output}`);
    return performance.now() - began;
  };
  const synth = (): Promise<number> => timed(join(root, "node_modules/.bin/cdktf"), ["synth"]);

  try {
    symlinkSync(join(REPOSITORY, "node_modules"), join(root, "node_modules"));
    const app = `node ${JSON.stringify(join(__dirname, "apps/rotate.mjs"))}`;
    writeFileSync(
      join(root, "cdktf.json"),
      JSON.stringify({ language: "typescript", app, projectId: "bench", sendCrashReports: "false" }),
    );
    await synth();
    await deployment.apply();

    const replace = ["apply", "-auto-approve", "-replace=ovhkube_kubeconfig_reset.rotate"];
    const [commandMs, plainMs] = await medians(
      ROUNDS,
      () => timed(process.execPath, [join(REPOSITORY, "dist/cli/main.js"), "rotate", "--yes"]),
      async () => (await synth()) + (await timed(program, replace, directory)),
    );
    return [ratioRow("`kubecreds rotate` with its proof / synth and `apply -replace`", commandMs, plainMs, 1.5)];
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}
