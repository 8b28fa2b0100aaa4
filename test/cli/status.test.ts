import { statusCommand } from "../../lib/cli/status";
import { type Emulator, startEmulator } from "../../lib/emulator";
import { ClusterApi } from "../../lib/ovh/cluster";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { run } from "./ovh-commands";

let emulator: Emulator;

beforeEach(async () => (emulator = await startEmulator({ controlPlanes: false, operationMs: 0 })));
afterEach(() => {
  process.exitCode = undefined;
  jest.restoreAllMocks();
  return emulator.stop();
});

const status = (...args: string[]) => run(statusCommand(), emulator.env, ...args);

async function createOldCluster() {
  const { id } = await emulator.createCluster({ name: "prod", version: "1.34" });
  emulator.ageCluster(id, 400.5 * 86_400_000);
  return { id, ...parseAdminKubeconfig(await emulator.kubeconfig(id)) };
}

test("the table shows every cluster, even one whose kubeconfig cannot be fetched", async () => {
  const prod = await createOldCluster();
  emulator.holdOperation();
  const { id } = await emulator.request<{ id: string }>("POST", "/kube", { name: "new", region: "DE1" });
  const { stdout, stderr } = await status();
  const lines = stdout.split("\n");
  expect(lines.map((line) => line.split(/ {2,}/))).toEqual([
    ["NAME", "ID", "REGION", "STATUS", "VERSION", "CA AGE", "CERTIFICATE EXPIRES"],
    ["new", id, "DE1", "INSTALLING", expect.stringMatching(/^1\./), "-", "-"],
    [
      "prod",
      prod.id,
      "GRA11",
      "READY",
      expect.stringMatching(/^1\.34/),
      "400d",
      expect.stringMatching(/^\d{4}-..-..$/),
    ],
  ]);
  expect(lines[2].indexOf("400d")).toBe(lines[0].indexOf("CA AGE"));
  expect(stderr).toMatch(/^new: OVH answered POST .*kubeconfig with HTTP 400: .* is not ready/);
});

test("the JSON holds dates and the fingerprint, and no key", async () => {
  const prod = await createOldCluster();
  const clusters = JSON.parse((await status("--json")).stdout);
  expect(clusters).toEqual([
    {
      id: prod.id,
      name: "prod",
      region: "GRA11",
      status: "READY",
      version: expect.stringMatching(/^1\.34/),
      caFingerprint: prod.caFingerprint,
      caIssuedAt: prod.caIssuedAt.toISOString(),
      caAgeDays: 400,
      certificateExpiresAt: expect.any(String),
      error: null,
    },
  ]);
  expect(Date.parse(clusters[0].certificateExpiresAt)).toBeGreaterThanOrEqual(prod.expiresAt.getTime());
});

test("a cluster that cannot be read is listed with the reason", async () => {
  await emulator.createCluster({ name: "twin" });
  await emulator.createCluster({ name: "twin" });
  emulator.injectFault({ kind: "forbidden", route: "GET /kube/{kubeId}" });
  expect(JSON.parse((await status("--json")).stdout)).toMatchObject([
    { name: null, error: expect.stringContaining("HTTP 403") },
    { name: "twin", error: null },
  ]);
});

test("an empty project is not an error, but an unknown one is", async () => {
  expect((await status()).stdout).toBe(`Project ${emulator.serviceName} has no cluster.`);
  expect((await status("--json")).stdout).toBe("[]");
  await expect(status("--service-name", "typo")).rejects.toThrow("Project typo was not found");
});

describe("--max-age", () => {
  async function check(...args: string[]) {
    process.exitCode = 0;
    return { stderr: (await status(...args)).stderr, code: process.exitCode };
  }

  test.each<[string, (id: string) => void]>([
    ["prod: its CA is 91d old", (id) => emulator.ageCluster(id, 91.1 * 86_400_000)],
    ["prod: its status is USER_QUOTA_ERROR", (id) => emulator.setClusterStatus(id, "USER_QUOTA_ERROR")],
    ["HTTP 403", () => emulator.injectFault({ kind: "forbidden", route: "POST /kube/{kubeId}/kubeconfig", times: 2 })],
  ])("exits with 3, and with 0 without the flag, for %s", async (reason, spoil) => {
    const { id } = await emulator.createCluster({ name: "prod" });
    expect(await check("--max-age", "90d")).toEqual({ code: 0, stderr: "" });
    spoil(id);
    expect(await check("--max-age", "90d", "--json")).toEqual({ code: 3, stderr: expect.stringContaining(reason) });
    expect((await check()).code).toBe(0);
  });

  test("takes a CA to be no older than its cluster", async () => {
    const { id } = await createOldCluster();
    const createdAt = new Date(Date.now() - 10.5 * 86_400_000).toISOString();
    const cluster = { ...(await emulator.request<any>("GET", `/kube/${id}`)), createdAt };
    jest.spyOn(ClusterApi.prototype, "find").mockResolvedValue(cluster);
    expect(await check("--max-age", "11d")).toEqual({ code: 0, stderr: "" });
    expect(await check("--max-age", "10d")).toEqual({ code: 3, stderr: expect.stringContaining("is 10d old") });
  });

  test("goes by OVH's clock", async () => {
    await emulator.createCluster();
    emulator.injectFault({ kind: "clockDrift", seconds: 100.5 * 86_400 });
    expect(await check("--max-age", "90d")).toEqual({ code: 3, stderr: expect.stringContaining("is 100d old") });
  });

  test.each(["90", "0", "3 months"])("refuses %s before any call", async (age) => {
    const command = statusCommand().configureOutput({ writeErr: () => {} });
    await expect(run(command, emulator.env, "--max-age", age)).rejects.toThrow("Give a duration above zero");
    expect(emulator.calls).toEqual([]);
  });
});
