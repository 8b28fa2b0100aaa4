import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEmulator } from "../lib/emulator";
import { start } from "../test/cli/kubecreds-process";
import { Deployment } from "../test/support/deployment";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = Number(process.env.KUBECREDS_BENCH_ROUNDS ?? 3);
const OVH_WORK_MS = 20_000;
const REPOSITORY = join(__dirname, "..");

const TEAM_STACKS = ["team-1", "team-2", "team-3", "team-4"];

export async function measureRotate(): Promise<Row[]> {
  const label = "`kubecreds rotate` with its check and proof / synth and `apply -replace`";
  const fiveLabel = "`kubecreds rotate --all-stacks` on five stacks / the same, and an apply of the other four";
  // A round on five stacks takes a minute.
  return [
    ratioRow(label, ...(await compare([], ROUNDS)), 1.5),
    ratioRow(fiveLabel, ...(await compare(TEAM_STACKS, 1))),
  ];
}

/** Both rotate the same deployed project, against a real API server. OVH's own minutes are left out, as they would hide all else. */
async function compare(otherStacks: string[], rounds: number): Promise<[commandMs: number, plainMs: number]> {
  const emulator = await startEmulator({ workloads: false, operationMs: 0 });
  const deployment = await Deployment.create("terraform", emulator.env);
  const { root, program, directory } = deployment;
  const env = {
    ...deployment.env,
    TERRAFORM_BINARY_NAME: program,
    DISABLE_VERSION_CHECK: "1",
    CHECKPOINT_DISABLE: "1",
    OTHER_STACKS: otherStacks.join(" "),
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
    for (const name of otherStacks) await deployment.at(name).apply();

    const replace = ["apply", "-auto-approve", "-replace=ovhkube_kubeconfig_reset.rotate"];
    const [commandMs, plainMs] = await medians(
      rounds,
      () => timed(process.execPath, [join(REPOSITORY, "dist/cli/main.js"), "rotate", "--yes", "--all-stacks"]),
      async () => {
        let totalMs = (await synth()) + (await timed(program, replace, directory));
        for (const name of otherStacks)
          totalMs += await timed(program, ["apply", "-auto-approve"], deployment.at(name).directory);
        return totalMs;
      },
    );
    return [commandMs, plainMs];
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}

/** One whole run of the command, proof included, against the time for which the emulator was at work. */
export async function measureDirectRotation(): Promise<Row[]> {
  const emulator = await startEmulator({ workloads: false, operationMs: 0, latencyMs: 50 });
  const home = mkdtempSync(join(tmpdir(), "kubecreds-rotate-"));
  try {
    await emulator.createCluster({ name: "prod" });
    const hold = emulator.holdOperation();
    void hold.started.then(() => setTimeout(hold.release, OVH_WORK_MS));
    const args = [join(REPOSITORY, "dist/cli/main.js"), "rotate", "--cluster", "prod", "--yes"];
    const began = performance.now();
    const { code, output } = await start(process.execPath, args, home, { ...emulator.env, HOME: home }).finished;
    const commandMs = performance.now() - began;
    if (code !== 0 || output.includes("not checked")) throw new Error(`The rotation failed:\n${output}`);
    const { startedAt, finishedAt = NaN } = emulator.operations[emulator.operations.length - 1];
    // The emulator also restarts the API server. Counting that as OVH's work would flatter the ratio.
    const restartMs = finishedAt - startedAt - OVH_WORK_MS;
    return [ratioRow("`rotate --cluster` with its proof / OVH's own work", commandMs - restartMs, OVH_WORK_MS, 1.1)];
  } finally {
    await emulator.stop();
    rmSync(home, { recursive: true });
  }
}
