import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kubeconfigCommand } from "../../lib/cli/kubeconfig";
import { type Emulator, startEmulator } from "../../lib/emulator";
import { checkApiServer } from "../../lib/ovh/api-server";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { run } from "./ovh-commands";

let emulator: Emulator;
let directory: string;

beforeEach(async () => {
  emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  directory = mkdtempSync(join(tmpdir(), "kubeconfig command "));
});
afterEach(async () => {
  await emulator.stop();
  rmSync(directory, { recursive: true });
});

const kubeconfig = (...args: string[]) => run(kubeconfigCommand(), emulator.env, ...args);
const caOf = (raw: string) => parseAdminKubeconfig(raw).caFingerprint;

test("prints a working kubeconfig for the project's only cluster", async () => {
  await emulator.createCluster();
  const { stdout, stderr } = await kubeconfig();
  await checkApiServer(parseAdminKubeconfig(stdout));
  expect(stderr).toBe("");
});

test("finds a cluster by name or id, and never guesses", async () => {
  await expect(kubeconfig()).rejects.toThrow("has no cluster.");
  const prod = await emulator.createCluster({ name: "prod" });
  const twin = await emulator.createCluster({ name: "twin" });
  await emulator.createCluster({ name: "twin" });
  expect(caOf((await kubeconfig("prod")).stdout)).toBe(caOf(prod.kubeconfig));
  expect(caOf((await kubeconfig(twin.id)).stdout)).toBe(caOf(twin.kubeconfig));
  await expect(kubeconfig()).rejects.toThrow(`has 3 clusters. Name one:\n  ${prod.id}  prod (GRA11)`);
  await expect(kubeconfig("twin")).rejects.toThrow(`has 2 clusters named "twin". Give an id:\n  ${twin.id}`);
  await expect(kubeconfig("pro")).rejects.toThrow('has no cluster named "pro"');
});

test("replaces a world-readable file with a private one, and prints no key", async () => {
  await emulator.createCluster();
  const file = join(directory, "config");
  writeFileSync(file, "old", { mode: 0o644 });
  const before = statSync(file);
  const { stdout, stderr } = await kubeconfig("--output", file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(statSync(file).ino).not.toBe(before.ino);
  await checkApiServer(parseAdminKubeconfig(readFileSync(file, "utf8")));
  expect(readdirSync(directory)).toEqual(["config"]);
  expect(stdout).toBe("");
  expect(stderr).toMatch(/^Wrote the admin kubeconfig of cluster \S+ to .*config\.$/);
});

test("keeps the old file when the fetch fails", async () => {
  await emulator.createCluster();
  const file = join(directory, "config");
  writeFileSync(file, "old");
  emulator.injectFault({ kind: "forbidden", route: "POST /kube/{kubeId}/kubeconfig" });
  await expect(kubeconfig("-o", file)).rejects.toThrow("publicCloudProject:apiovh:kube/kubeconfig/create");
  expect(readFileSync(file, "utf8")).toBe("old");
});

test("refuses a bad destination or a missing project before any call", async () => {
  await expect(kubeconfig("-o", directory)).rejects.toThrow("is not a regular file");
  await expect(kubeconfig("-o", join(directory, "missing", "config"))).rejects.toThrow("missing does not exist");
  const env = { ...emulator.env, OVH_CLOUD_PROJECT_SERVICE: "" };
  await expect(run(kubeconfigCommand(), env)).rejects.toThrow("Give --service-name");
  expect(emulator.calls).toEqual([]);
});

test("prefers --service-name to the environment, and says when that project is unknown", async () => {
  await expect(kubeconfig("--service-name", "typo")).rejects.toThrow("Project typo was not found");
});
