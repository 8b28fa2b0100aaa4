import { randomUUID } from "node:crypto";
import { behaviourSwitches, defaultBehaviour, type Emulator, startEmulator } from "../../lib/emulator";
import { checkApiServer, contentsId } from "../../lib/ovh/api-server";
import { OutcomeUnknownError } from "../../lib/ovh/errors";
import { parseAdminKubeconfig } from "../../lib/ovh/kubeconfig";
import { ProjectApi } from "../../lib/ovh/project";
import { clientOf } from "./servers";

let emulator: Emulator;

beforeAll(async () => (emulator = await startEmulator({ controlPlanes: false, operationMs: 0 })));
afterAll(() => emulator.stop());
beforeEach(() => {
  emulator.clearFaults();
  emulator.setBehaviour(defaultBehaviour);
  emulator.calls.length = 0;
});

const kinds = {
  applicationKey: ["applicationKey", "applicationSecret", "consumerKey"],
  oauth2: ["clientId", "clientSecret"],
  accessToken: ["accessToken"],
} as const;

function open(kind: keyof typeof kinds = "accessToken", serviceName = emulator.serviceName) {
  const credentials = Object.fromEntries(kinds[kind].map((name) => [name, emulator.credentials[name]]));
  return new ProjectApi(clientOf({ endpoint: emulator.env.OVH_ENDPOINT, ...credentials }), serviceName);
}

async function done<T>(write: Promise<T>) {
  const result = await write;
  await emulator.settled();
  return result;
}

const callsTo = (route: string) => emulator.calls.filter((call) => call.route === route);
const rotation = "POST /kube/{kubeId}/kubeconfig/reset";

test.each(["applicationKey", "oauth2", "accessToken"] as const)("every route works with %s", async (kind) => {
  const project = open(kind);
  expect(await project.regions()).toContain("GRA11");
  const [{ name: flavorName }] = await project.flavors("GRA11");
  const network = { privateNetworkId: randomUUID(), nodesSubnetId: randomUUID() };
  const { id } = await done(project.createCluster({ name: "a", region: "GRA11", version: "1.33", ...network }));
  const cluster = project.cluster(id);
  expect(await project.listClusterIds()).toContain(id);

  const loadBalancersSubnetId = randomUUID();
  await done(cluster.upgradeToNextMinor());
  await done(cluster.setUpdatePolicy("NEVER_UPDATE"));
  await done(cluster.rename("renommé"));
  await done(cluster.customize({ kubeProxy: { iptables: { syncPeriod: "PT30S" } } }));
  await done(cluster.setPrivateNetworkConfiguration({ privateNetworkRoutingAsDefault: true }));
  await done(cluster.setLoadBalancersSubnet(loadBalancersSubnetId));
  expect(await cluster.find()).toMatchObject({
    name: "renommé",
    updatePolicy: "NEVER_UPDATE",
    version: expect.stringMatching(/^1\.34\./),
    customization: { kubeProxy: { iptables: { syncPeriod: "PT30S" } } },
    privateNetworkConfiguration: { privateNetworkRoutingAsDefault: true },
    loadBalancersSubnetId,
  });

  expect((await cluster.flavors()).map(({ name }) => name)).toContain(flavorName);
  const pool = await done(cluster.createPool({ name: "workers", flavorName }));
  await done(cluster.updatePool(pool.id, { desiredNodes: 2 }));
  expect(await cluster.getPool(pool.id)).toMatchObject({ desiredNodes: 2 });
  expect(await cluster.listNodes()).toHaveLength(2);
  expect(await cluster.listPoolNodes(pool.id)).toHaveLength(2);
  await done(cluster.deletePool(pool.id));
  expect(await cluster.listPools()).toEqual([]);

  await done(cluster.createOidc({ clientId: "first", issuerUrl: "https://issuer.invalid" }));
  await done(cluster.updateOidc({ clientId: "second", issuerUrl: "https://issuer.invalid" }));
  expect(await cluster.getOidc()).toMatchObject({ clientId: "second" });
  await done(cluster.deleteOidc());
  for (const missingOidc of behaviourSwitches.missingOidc) {
    emulator.setBehaviour({ missingOidc });
    expect(await cluster.getOidc()).toBeUndefined();
  }

  await done(cluster.setIpRestrictions(["192.0.2.0/24"]));
  expect(await cluster.getIpRestrictions()).toEqual(["192.0.2.0/24"]);
  await done(cluster.setIpRestrictions([]));

  const streamId = randomUUID();
  const operation = await cluster.getLogOperation(
    await done(cluster.createLogSubscription({ kind: "audit", streamId })),
  );
  expect(operation.state).toBe("SUCCESS");
  expect(await cluster.getLogSubscription(operation.subscriptionId!)).toMatchObject({ streamId });
  await done(cluster.deleteLogSubscription(operation.subscriptionId!));
  expect(await cluster.listLogSubscriptionIds()).toEqual([]);

  const fetch = async () => parseAdminKubeconfig(await cluster.fetchKubeconfig());
  const first = await fetch();
  const contents = await contentsId(first);
  expect((await fetch()).caFingerprint).toBe(first.caFingerprint);
  await done(cluster.resetKubeconfig());
  await expect(checkApiServer(first)).rejects.toThrow("certificate");
  expect((await fetch()).caFingerprint).not.toBe(first.caFingerprint);
  expect(await contentsId(await fetch())).toBe(contents);
  await done(cluster.reset({}));
  expect([contents, undefined]).not.toContain(await contentsId(await fetch()));

  await done(cluster.delete());
  expect(await cluster.find()).toBeUndefined();
  expect(new Set(emulator.calls.flatMap((call) => call.authentication ?? []))).toEqual(new Set([kind]));
});

test.each(behaviourSwitches.errorShape)("a clock that jumps mid-run is read again, once (%s)", async (errorShape) => {
  emulator.setBehaviour({ errorShape });
  const cluster = open("applicationKey").cluster((await emulator.createCluster()).id);
  emulator.injectFault({ kind: "clockDrift", route: rotation, seconds: -7200 });
  await done(cluster.resetKubeconfig());
  expect(callsTo(rotation).map(({ status }) => status)).toEqual([400, 200]);

  emulator.clearFaults();
  await Promise.all([cluster.get(), cluster.get(), cluster.get()]);
  expect(callsTo("GET /auth/time")).toHaveLength(3);
});

test.each(behaviourSwitches.badTokenStatus)("a token refused early with %d is renewed", async (badTokenStatus) => {
  emulator.setBehaviour({ badTokenStatus });
  const cluster = open("oauth2").cluster((await emulator.createCluster()).id);
  emulator.injectFault({ kind: "expiredToken", route: rotation });
  await done(cluster.resetKubeconfig());
  expect(callsTo(rotation).map(({ status }) => status)).toEqual([badTokenStatus, 200]);
});

test.each(["applicationKey", "accessToken"] as const)("OVH's clock is read once, with %s", async (kind) => {
  emulator.injectFault({ kind: "clockDrift", route: "GET /auth/time", seconds: -86_400 });
  const cluster = open(kind).cluster((await emulator.createCluster()).id);
  await Promise.all([cluster.now(), cluster.get()]);
  expect(Math.round((Date.now() - (await cluster.now())) / 3_600_000)).toBe(24);
  expect(callsTo("GET /auth/time")).toHaveLength(1);
});

test("a reset whose reply is lost is sent once", async () => {
  const cluster = open().cluster((await emulator.createCluster()).id);
  emulator.injectFault({ kind: "lostReply", route: rotation });
  await expect(cluster.resetKubeconfig()).rejects.toThrow(OutcomeUnknownError);
  expect(callsTo(rotation).map(({ tookEffect }) => tookEffect)).toEqual([true]);
});

test.each(behaviourSwitches.unknownProjectStatus)("a wrong project's %d is no deletion", async (status) => {
  emulator.setBehaviour({ unknownProjectStatus: status });
  const cluster = open("accessToken", "typo").cluster((await emulator.createCluster()).id);
  await expect(cluster.find()).rejects.toThrow(/project typo .*project id may be wrong.*query id/);
  await expect(cluster.getOidc()).rejects.toThrow("This service does not exist");
});
