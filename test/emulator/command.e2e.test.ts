import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { emulatorCommand } from "../../lib/cli/emulator";
import { startEmulator } from "../../lib/emulator";
import { eventually } from "../support/eventually";

const scratch = mkdtempSync(join(tmpdir(), "with spaces-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function launch(...flags: string[]) {
  const child = spawn(process.execPath, ["--import", "tsx", join(__dirname, "run-command.ts"), ...flags], {
    env: { ...process.env, TMPDIR: scratch },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return { child, nextLine: async () => (await lines.next()).value as string };
}

function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,comm="], { encoding: "utf8" });
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/));
  return rows
    .filter(([, , state]) => state && !state.startsWith("Z"))
    .map(([pid, parent, , name]) => ({ pid, parent, name }));
}

function descendants(ancestor: string, all = processes()): typeof all {
  return all.filter(({ parent }) => parent === ancestor).flatMap((each) => [each, ...descendants(each.pid, all)]);
}

const folders = () => readdirSync(scratch).filter((name) => name.startsWith("kubecreds-emulator-"));

test.each([
  ["SIGINT", 0],
  ["SIGKILL", null],
] as const)("after %s in the middle of a creation, no process or file is left", async (signal, exitCode) => {
  const { child, nextLine } = launch("--json", "--operation-ms", "0");
  const exit = once(child, "exit");
  let family: string[];
  try {
    const env = JSON.parse(await nextLine());
    await fetch(`${env.OVH_ENDPOINT}/cloud/project/${env.OVH_CLOUD_PROJECT_SERVICE}/kube`, {
      method: "POST",
      headers: { Authorization: `Bearer ${env.OVH_ACCESS_TOKEN}` },
      body: JSON.stringify({ region: "GRA11" }),
    });
    await eventually(() =>
      expect(descendants(String(child.pid)).map(({ name }) => name)).toContainEqual(
        expect.stringMatching(/kube-apiserver$/),
      ),
    );
    family = descendants(String(child.pid)).map(({ pid }) => pid);
    expect(folders()).toHaveLength(1);
  } finally {
    child.kill(signal);
  }
  expect((await exit)[0]).toBe(exitCode);
  await eventually(() => expect([...folders(), ...processes().filter(({ pid }) => family.includes(pid))]).toEqual([]));
});

test("it prints export lines, needs no control plane if told so, and ends cleanly on SIGTERM", async () => {
  const { child, nextLine } = launch("--no-control-plane");
  const lines = [await nextLine(), await nextLine(), await nextLine()];
  const started = folders();
  child.kill("SIGTERM");
  expect((await once(child, "exit"))[0]).toBe(0);
  expect(started).toEqual([]);
  expect(lines).toEqual([
    expect.stringMatching(/^export OVH_ENDPOINT=http:\/\/127\.0\.0\.1:\d+\/1\.0$/),
    expect.stringMatching(/^export OVH_ACCESS_TOKEN=\w+$/),
    expect.stringMatching(/^export OVH_CLOUD_PROJECT_SERVICE=\w+$/),
  ]);
});

test("a port that is invalid or taken is named", async () => {
  const run = (port: string) =>
    emulatorCommand()
      .exitOverride()
      .configureOutput({ writeErr: () => undefined })
      .parseAsync(["--no-control-plane", "--port", port], { from: "user" });
  await expect(run("70000")).rejects.toThrow("Give a whole number from 0 to 65535");
  const other = await startEmulator({ controlPlanes: false });
  const { port } = new URL(other.origin);
  await expect(run(port).finally(() => other.stop())).rejects.toThrow(`cannot listen on port ${port}`);
});

test("--fail-image is refused with --no-workloads, where it could do nothing", async () => {
  const run = emulatorCommand().parseAsync(["--fail-image", "web", "--no-workloads"], { from: "user" });
  await expect(run).rejects.toThrow("this emulator runs no workloads");
});
