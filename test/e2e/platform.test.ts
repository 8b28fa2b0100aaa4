import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { Emulator, findProgram, kubernetesRequest, startEmulator } from "../../lib/emulator";
import { engineEnvironment } from "../support/engine-environment";
import { withUser, userOf } from "../emulator/harness";
import { ROTATION, WIPE } from "../support/cloud";
import { eventually } from "../support/eventually";
import { Guide, Terminal } from "../support/guide";
import { startIssuer } from "../support/issuer";

const repository = path.resolve(__dirname, "../..");
const SHOP = "/apis/apps/v1/namespaces/shop/deployments/shop";
const AGENT = "/apis/apps/v1/namespaces/operations/daemonsets/agent";
const FLAG = "/apis/shop.example.com/v1/namespaces/shop/featureflags/new-checkout";
const MIGRATION = "/apis/batch/v1/namespaces/shop/jobs/shop-migration";
const SERVICE = "/api/v1/namespaces/shop/services/shop";
const QUOTA = "/api/v1/namespaces/shop/resourcequotas/team";

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "platform test ")));
const project = path.join(home, "platform");
let emulator: Emulator;
let issuer: Awaited<ReturnType<typeof startIssuer>>;
let terminal: Terminal;

beforeAll(async () => {
  const isSource = (file: string) => !/cdktf\.out|\.tfstate|\.kubeconfig$/.test(path.basename(file));
  fs.cpSync(path.join(repository, "examples/platform"), project, { recursive: true, filter: isSource });
  fs.mkdirSync(path.join(project, "node_modules"));
  fs.symlinkSync(repository, path.join(project, "node_modules/cdktf-kubecreds"));
  fs.symlinkSync(path.join(repository, "node_modules"), path.join(home, "node_modules"));
  emulator = await startEmulator();
  issuer = await startIssuer();
  const env = {
    HOME: home,
    CI: "1",
    OIDC_ISSUER_URL: issuer.settings.issuerUrl,
    OVHKUBE_SETTLE_TIME: "4s",
    ...emulator.env,
    ...(await engineEnvironment()),
  };
  terminal = new Terminal(project, env, {
    terraform: await findProgram("terraform"),
    kubectl: await findProgram("kubectl"),
    tsx: path.join(repository, "node_modules/.bin/tsx"),
  });
});

afterAll(async () => {
  issuer?.stop();
  await emulator?.stop();
  fs.rmSync(home, { recursive: true, force: true });
});

const terraform = (stack: string, command: string) =>
  terminal.run(`terraform -chdir=cdktf.out/stacks/${stack} ${command}`);
const expectEmptyPlan = async (stack: string, flags = "") =>
  expect(await terraform(stack, `plan -no-color ${flags}`)).toContain("No changes.");
const ciKubeconfig = (stack: string): string =>
  JSON.parse(fs.readFileSync(path.join(project, `terraform.${stack}.tfstate`), "utf8")).outputs.ci_kubeconfig.value;
const statusOf = async (kubeconfig: string, url: string) => (await kubernetesRequest(kubeconfig, "GET", url)).status;
const resets = () => emulator.calls.filter(({ route }) => [ROTATION, WIPE].includes(route)).map((call) => call.path);

async function clusterIds(): Promise<Record<string, string>> {
  const ids = await emulator.request<string[]>("GET", "/kube");
  const clusters = await Promise.all(ids.map((id) => emulator.request<any>("GET", `/kube/${id}`)));
  return Object.fromEntries(clusters.map(({ name, id }) => [name, id]));
}

/** Checks every part of one environment against its API server, and returns the UIDs of its objects. */
async function expectPlatform(stack: string, webNodes: number) {
  const id = (await clusterIds())[stack];
  const admin = await emulator.kubeconfig(id);
  const read = async (url: string) => (await kubernetesRequest<any>(admin, "GET", url)).body;
  const objects = await eventually(async () => {
    const found = await Promise.all([SHOP, AGENT, MIGRATION, SERVICE, QUOTA, FLAG].map(read));
    expect(found).toMatchObject([
      { status: { availableReplicas: webNodes } },
      { status: { numberReady: webNodes + 1 } },
      { status: { succeeded: 1 } },
      { status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } } },
      { status: { hard: { pods: "20" } } },
      { spec: { enabled: stack === "staging", clusterId: id } },
    ]);
    return found;
  });
  const pods = (await read("/api/v1/namespaces/shop/pods?labelSelector=app%3Dshop")).items;
  expect(pods.map(({ spec }) => spec.nodeName.split("-")[0])).toEqual(Array(webNodes).fill("web"));

  const ci = ciKubeconfig(stack);
  expect([await statusOf(ci, SHOP), await statusOf(ci, "/api/v1/namespaces/shop/secrets")]).toEqual([200, 403]);
  const teamMayEditIn = async (namespace: string) => {
    const resourceAttributes = { namespace, verb: "update", resource: "configmaps" };
    const spec = { user: "ada", groups: ["oidc:shop"], resourceAttributes };
    const reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
    return (await kubernetesRequest<any>(admin, "POST", reviews, { spec })).body.status.allowed;
  };
  expect([await teamMayEditIn("shop"), await teamMayEditIn("operations")]).toEqual([true, false]);
  expect(await emulator.request("GET", `/kube/${id}/openIdConnect`)).toMatchObject({ groupsPrefix: "oidc:" });
  await expectEmptyPlan(stack);
  return objects.map(({ metadata }) => metadata.uid as string);
}

test("the platform is deployed, rotated, wiped and destroyed, each by one command of its guide", async () => {
  const guide = new Guide("docs/guides/platform.md");

  expect(await terminal.run(guide.block("Deploy"))).not.toContain("WARN [");
  const deployed = { staging: await expectPlatform("staging", 1), prod: await expectPlatform("prod", 3) };
  const { staging, prod } = await clusterIds();
  expect(await terminal.run(guide.block("Use it"))).toContain("successfully rolled out");
  expect(resets()).toEqual([]);

  const outdated = [await emulator.kubeconfig(prod), ciKubeconfig("prod")];
  await terminal.run(guide.block("Rotate prod"));
  expect(await expectPlatform("prod", 3)).toEqual(deployed.prod);
  for (const kubeconfig of outdated) {
    const withNewCa = withUser(await emulator.kubeconfig(prod), userOf(kubeconfig));
    await eventually(async () => expect(await statusOf(withNewCa, SHOP)).toBe(401));
  }

  await terminal.run(guide.block("Wipe staging"));
  const reinstalled = await expectPlatform("staging", 1);
  expect(reinstalled.filter((uid) => deployed.staging.includes(uid))).toEqual([]);

  await terminal.run(guide.block("Destroy staging"));
  await expectEmptyPlan("staging", "-destroy");
  expect(await clusterIds()).toEqual({ prod });
  expect(resets()).toEqual([`/kube/${prod}/kubeconfig/reset`, `/kube/${staging}/reset`]);
  expect(guide.skipped()).toEqual([]);
}, 1_200_000);
