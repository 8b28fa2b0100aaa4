import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { kubeconfigCommand } from "../../lib/cli/kubeconfig";
import { execCredential } from "../../lib/cli/kubeconfig/credential";
import { type Emulator, startEmulator } from "../../lib/emulator";
import { KubeClient } from "../../lib/kube/client";
import { Kubeconfig } from "../../lib/kube/kubeconfig";
import { checkApiServer } from "../../lib/ovh/api-server";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { eventually } from "../support/eventually";
import { run } from "./ovh-commands";

let emulator: Emulator;
let directory: string;

// Node reads HOME from the real environment, which a test cannot replace.
jest.mock("node:os", () => ({ ...jest.requireActual("node:os"), homedir: () => directory }));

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
  await expect(kubeconfig("--context", " ")).rejects.toThrow("--context is empty");
  await expect(kubeconfig("--skip-synth")).rejects.toThrow("--skip-synth goes with --access");
  writeFileSync(join(directory, "notes"), "Not for kubectl.");
  await expect(kubeconfig("--merge", "-o", join(directory, "notes"))).rejects.toThrow("was left as it is");
  const env = { ...emulator.env, OVH_CLOUD_PROJECT_SERVICE: "" };
  await expect(run(kubeconfigCommand(), env)).rejects.toThrow("Give --service-name");
  expect(emulator.calls).toEqual([]);
});

test("prefers --service-name to the environment, and says when that project is unknown", async () => {
  await expect(kubeconfig("--service-name", "typo")).rejects.toThrow("Project typo was not found");
});

const ROTATION = "POST /kube/{kubeId}/kubeconfig/reset";
const startRotation = (id: string) => emulator.request("POST", `/kube/${id}/kubeconfig/reset`);

test("--context names the context, its cluster and its user", async () => {
  await emulator.createCluster();
  const { stdout } = await kubeconfig("--context", "007");
  expect(Kubeconfig.parse(stdout, "it").context()).toMatchObject({ name: "007", clusterName: "007", userName: "007" });
  await checkApiServer(parseAdminKubeconfig(stdout));
});

test("--merge follows KUBECONFIG, and keeps two clusters of one name apart", async () => {
  const twins = [await emulator.createCluster({ name: "twin" }), await emulator.createCluster({ name: "twin" })];
  const KUBECONFIG = join(directory, "mine");
  const merge = (id: string) => run(kubeconfigCommand(), { ...emulator.env, KUBECONFIG }, id, "--merge");
  expect((await merge(twins[0].id)).stderr).toMatch(/^Added context "kubernetes-admin@twin" in .*mine, with [^\n]*$/);
  expect((await merge(twins[1].id)).stderr).toMatch(/of another cluster.\nThe current context is unchanged/);

  const merged = Kubeconfig.read(KUBECONFIG);
  const servers = [...merged.entries("context").keys()].map((name) => merged.context(name).cluster.server);
  expect(servers).toEqual(twins.map((twin) => parseAdminKubeconfig(twin.kubeconfig).host));
});

describe("during a rotation", () => {
  test("it waits, and gives the new CA", async () => {
    const { id, kubeconfig: old } = await emulator.createCluster();
    const hold = emulator.holdOperation(ROTATION);
    await startRotation(id);
    const fetching = kubeconfig(id);
    await eventually(() => expect(emulator.calls.length).toBeGreaterThan(2));
    hold.release();
    const { stdout, stderr } = await fetching;
    expect(stderr).toMatch(/^Cluster \S+ is REDEPLOYING, which can mean that a rotation is under way. Waiting [^\n]*$/);
    expect(caOf(stdout)).not.toBe(caOf(old));
    await checkApiServer(parseAdminKubeconfig(stdout));
  });

  test.each(["0", "50ms"])("it warns once --wait %s is up", async (wait) => {
    const { id } = await emulator.createCluster();
    emulator.setClusterStatus(id, "REDEPLOYING");
    const { stdout, stderr } = await kubeconfig("--wait", wait);
    expect(stderr).toMatch(/^warning: Cluster \S+ is REDEPLOYING.* may stop working/m);
    expect(stdout).toContain("client-key-data");
  });

  test("a cluster in error, or one that these credentials may not read, is no reason to wait", async () => {
    const { id } = await emulator.createCluster();
    emulator.setClusterStatus(id, "ERROR");
    expect((await kubeconfig(id)).stderr).toBe("");
    emulator.injectFault({ kind: "forbidden", route: "GET /kube/{kubeId}", times: 2 });
    expect((await kubeconfig(id)).stderr).toBe("");
  });
});

describe("--exec", () => {
  const folder = process.cwd();
  afterEach(() => process.chdir(folder));

  async function logIn(env: object = emulator.env, ...args: string[]) {
    const { id } = await emulator.createCluster();
    await kubeconfig("--merge");
    await run(kubeconfigCommand(), env, "--merge", "--exec", ...args);
    const file = Kubeconfig.read(join(directory, ".kube", "config"));
    const login = (file.context().user.exec as any).args.at(-1);
    emulator.calls.length = 0;

    /** In kubectl's order: read the CA, run the plugin, call the server. The shell has only the secret. */
    async function kubectl({ later = true, env = { OVH_ACCESS_TOKEN: emulator.env.OVH_ACCESS_TOKEN } as object } = {}) {
      if (later) for (const name of readdirSync(login)) utimesSync(join(login, name), 0, 0);
      const server = file.server(file.context());
      const cluster = {
        server: server.host,
        "certificate-authority-data": readFileSync(join(login, "ca.crt"), "base64"),
      };
      const plugin = new Command().action(async () => console.log(await execCredential(login)));
      const { stdout, stderr } = await run(plugin, {
        ...env,
        KUBERNETES_EXEC_INFO: JSON.stringify({ spec: { cluster } }),
      });
      const { clientCertificateData, clientKeyData } = JSON.parse(stdout).status;
      const client = new KubeClient(server, { clientCertificate: clientCertificateData, clientKey: clientKeyData });
      return { stderr, works: await client.get("/version").then(Boolean, () => false) };
    }
    return { id, file, login, kubectl };
  }

  test("takes the key out of the file, keeps it private, and needs OVH no more", async () => {
    const { file, login, kubectl } = await logIn();
    expect(readFileSync(file.source, "utf8")).not.toMatch(/-data:/);
    expect(statSync(login).mode & 0o777).toBe(0o700);
    for (const name of readdirSync(login)) {
      expect(statSync(join(login, name)).mode & 0o777).toBe(0o600);
      expect(readFileSync(join(login, name), "utf8")).not.toContain(emulator.env.OVH_ACCESS_TOKEN);
    }
    expect(await kubectl({ env: {} })).toEqual({ works: true, stderr: "" });
    expect(emulator.calls).toEqual([]);
  });

  test("costs one failed call after a rotation, even if OVH could not be asked at first", async () => {
    const { id, kubectl } = await logIn();
    await startRotation(id);
    await emulator.settled();
    await expect(kubectl({ env: {} })).rejects.toThrow(/needs a new credential for .* No OVH credentials were found/);
    expect(await kubectl()).toEqual({ works: false, stderr: expect.stringContaining("a new CA, which is now saved") });
    expect(await kubectl({ later: false })).toEqual({ works: true, stderr: "" });
  });

  test("goes back to the same ovh.conf and profile, whatever the folder and the shell say", async () => {
    const { OVH_ENDPOINT, OVH_ACCESS_TOKEN, OVH_CLOUD_PROJECT_SERVICE } = emulator.env;
    const project = mkdtempSync(join(directory, "project "));
    writeFileSync(
      join(project, "ovh.conf"),
      `[profile:work]\nendpoint=${OVH_ENDPOINT}\naccess_token=${OVH_ACCESS_TOKEN}\n`,
    );
    process.chdir(project);
    const { login, kubectl } = await logIn({ OVH_CLOUD_PROJECT_SERVICE }, "--profile", "work");
    process.chdir(directory);
    rmSync(join(login, "credential.json"));
    expect(await kubectl({ env: { OVH_PROFILE: "home", OVH_CLOUD_PROJECT_SERVICE: "other" } })).toEqual({
      works: true,
      stderr: "",
    });
  });

  test("replaces a credential that the server refuses, with no failed call", async () => {
    const { login, kubectl } = await logIn();
    const { clientCertificate, clientKey } = parseAdminKubeconfig((await emulator.createCluster()).kubeconfig);
    const cache = join(login, "credential.json");
    writeFileSync(cache, JSON.stringify({ ...JSON.parse(readFileSync(cache, "utf8")), clientCertificate, clientKey }));
    expect(await kubectl()).toEqual({ works: true, stderr: "" });
  });

  test("says when the API server is away, and keeps the credential", async () => {
    const { id, kubectl } = await logIn();
    await emulator.stopApiServer(id);
    expect((await kubectl()).stderr).toContain("does not answer. During a rotation");
    await emulator.startApiServer(id);
    expect(await kubectl()).toEqual({ works: true, stderr: "" });
    expect(emulator.calls).toEqual([]);
  });

  test("replaces a damaged cache with no failed call, and says what to do about a lost source", async () => {
    const { login, kubectl } = await logIn();
    writeFileSync(join(login, "credential.json"), "{");
    expect(await kubectl()).toEqual({ works: true, stderr: "" });
    for (const name of ["credential.json", "source.json"]) rmSync(join(login, name));
    await expect(kubectl()).rejects.toThrow('source.json is missing. Run "kubecreds kubeconfig --merge --exec"');
  });
});
