import { reportedReplies } from "../../lib/emulator/cloud/reported-replies";
import { OvhApiError } from "../../lib/ovh/errors";
import { Deadline, onProgress } from "../../lib/ovh/wait";
import { ProjectApi } from "../../lib/ovh/project";
import { whenFree } from "../../lib/ovh/operations/sending";
import { idOf, standardPlan, useEmulator } from "../emulator/harness";
import { clientOf, failureOf } from "../ovh/servers";
import { Driven } from "../support/provider-driver";

const api = useEmulator();

describe("after a refused write", () => {
  /** Plays `statuses`, each for a minute of simulated time, and refuses writes until `freeAt`. */
  async function play(
    reply: { status: number; message: string },
    statuses: object[],
    freeAt: number,
    limitMs = 3_600_000,
  ) {
    let now = 0;
    const sentAt: number[] = [];
    const clock = { now: () => now, pause: async (ms: number) => void (now += ms) };
    const statusOf = (noun: string): any => ({
      status: statuses[Math.min(Math.floor(now / 60_000), statuses.length - 1)][noun] ?? "READY",
    });
    const cluster = { get: async () => statusOf("cluster"), getPool: async () => statusOf("pool") };
    const write = async () => {
      if (sentAt.push(now) && now >= freeAt) return "accepted";
      throw new OvhApiError({ call: "PUT /x", status: reply.status, ovhMessage: reply.message, queryId: "EU.ext-1" });
    };
    const target = { settleMs: 60_000, api: cluster, poolId: "p" };
    const outcome = await whenFree(new Deadline(limitMs, undefined, clock), target, write).catch((e) => e.message);
    return { outcome, sentAt, seconds: now / 1000 };
  }

  const replies = Object.entries(reportedReplies);
  const aboutTheCall = replies.filter(([, { status }]) => status !== 403);

  test.each(replies)("%s from an idle cluster fails in seconds, with OVH's words and query id", async (_, reply) => {
    const { outcome, sentAt, seconds } = await play(reply, [{}], Infinity);
    expect(outcome).toBe(`OVH answered PUT /x with HTTP ${reply.status}: ${reply.message} (query id EU.ext-1)`);
    expect(sentAt).toHaveLength(reply.status === 403 ? 1 : 2);
    expect(seconds).toBeLessThan(6);
  });

  test.each(aboutTheCall)("%s is waited out while the cluster or the pool is at work", async (_, reply) => {
    for (const busy of [{ cluster: "REDEPLOYING" }, { pool: "UPSCALING" }, { cluster: "NEVER_SEEN_BEFORE" }]) {
      const { outcome, sentAt } = await play(reply, [busy, busy, {}], 120_000);
      expect([outcome, sentAt.length]).toEqual(["accepted", 2]);
    }
  });

  const { busyPool, noIamAction } = reportedReplies;
  test.each([
    ["work that has just ended", busyPool, [{}], 3_000, "accepted"],
    ["a refusal that outlasts the status a little", busyPool, [{ pool: "UPSCALING" }, {}], 67_000, "accepted"],
    ["a refusal that outlasts the work for good", busyPool, [{ pool: "UPSCALING" }, {}], Infinity, "OVH answered"],
    ["an error status, which waiting does not end", busyPool, [{ cluster: "USER_ERROR" }], Infinity, "OVH answered"],
    ["a missing permission, even on a busy cluster", noIamAction, [{ cluster: "UPDATING" }], Infinity, "OVH answered"],
  ])("%s", async (_, reply, statuses, freeAt, expected) => {
    const { outcome, seconds } = await play(reply, statuses, freeAt);
    expect(outcome.slice(0, expected.length)).toBe(expected);
    expect(seconds).toBeLessThan(80);
  });

  test("a wait reports twice a minute, and when it runs out says what it last saw", async () => {
    const lines: string[] = [];
    const stop = onProgress((line) => lines.push(line));
    const { outcome } = await play(busyPool, [{ pool: "UPSCALING" }], Infinity, 120_000).finally(stop);
    const sight = /Last seen: the cluster is READY, and the pool is UPSCALING, and OVH answered .*query id EU.ext-1/;
    expect(outcome).toMatch(/^Timed out after 2m waiting for OVH to accept the call\. /);
    expect([outcome, ...lines]).toEqual(Array(5).fill(expect.stringMatching(sight)));
  });
});

describe("OVH's reported replies", () => {
  const open = (credentials: object = { accessToken: api.emulator.credentials.accessToken }) =>
    new ProjectApi(clientOf({ endpoint: api.emulator.env.OVH_ENDPOINT, ...credentials }), api.emulator.serviceName);
  const keys = () => {
    const { applicationKey, applicationSecret, consumerKey } = api.emulator.credentials;
    return { applicationKey, applicationSecret, consumerKey };
  };
  const clusterWith = async (body?: object) => open().cluster(idOf(await api.cluster(body)));
  afterEach(() => api.emulator.setPermissions({}));

  const causes: Record<keyof typeof reportedReplies, () => Promise<unknown>> = {
    async busyPool() {
      const cluster = await clusterWith();
      const pool = await api.pool(`/kube/${cluster.kubeId}`);
      return api.during("PUT", pool, { desiredNodes: 2 }, () => cluster.deletePool(idOf(pool)));
    },
    upgradeForbidden: async () =>
      (await clusterWith({ version: "1.33", updatePolicy: "NEVER_UPDATE" })).upgradeToNextMinor(),
    badVersion: () => open().createCluster({ region: "GRA11", version: "" }),
    badPoolName: async () => (await clusterWith()).createPool({ flavorName: "b3-8", name: "my_pool" }),
    missingZone: async () => (await clusterWith(standardPlan)).createPool({ flavorName: "b3-8" }),
    privateOnFreePlan: () => open().createCluster({ region: "GRA11", disablePublicNetworking: true }),
    userGatewayWhilePublic: () =>
      open().createCluster({ ...standardPlan, privateNetworkConfiguration: { useUserGateway: true } }),
    noGateway: async () => open().createCluster({ ...standardPlan, ...(await api.network(standardPlan.region)).ids }),
    badConsumerKey: () => open({ ...keys(), consumerKey: "revoked" }).listClusterIds(),
    noAccessRule: () => (api.emulator.setPermissions({ accessRules: [] }), open(keys()).listClusterIds()),
    noIamAction: () => (api.emulator.setPermissions({ iamActions: [] }), open().listClusterIds()),
  };

  test.each(Object.entries(reportedReplies))("%s is what the client gets from the emulator", async (name, reply) => {
    const error = await failureOf(causes[name]());
    const pattern = reply.message.replace(/[^\w{}]/g, "\\$&").replace(/\{\w+\}/g, "[\\w-]+");
    expect(error).toMatchObject({ status: reply.status, ovhMessage: expect.stringMatching(`^${pattern}$`) });
    expect(error.message).toMatch(/\(query id EU\./);
  });
});

test("a pool that is scaling is destroyed once it has finished", async () => {
  const [cluster, pool] = [await api.cluster(), new Driven(api.emulator, "ovhkube_node_pool")];
  await pool.apply({ kube_id: idOf(cluster), flavor_name: "b3-8" });
  const hold = api.emulator.holdOperation();
  await api.send("PUT", `${cluster}/nodepool/${pool.stored!.state.id}`, { desiredNodes: 3 });
  const stop = onProgress((line) => line.includes("NodePool status is UPSCALING") && hold.release());
  await pool.destroy().finally(stop);

  const deletions = api.emulator.calls.filter(({ method, path }) => method === "DELETE" && path.startsWith(cluster));
  expect(deletions.map(({ status }) => status)).toEqual([400, 200]);
  expect(await api.get(`${cluster}/nodepool`)).toEqual([]);
});

test("a cluster under NEVER_UPDATE is upgraded with no refusal, and keeps its policy", async () => {
  const cluster = new Driven(api.emulator, "ovhkube_cluster");
  const config = { name: "frozen", region: "GRA11", update_policy: "NEVER_UPDATE", store_kubeconfig: false };
  await cluster.apply({ ...config, version: "1.33" });
  await cluster.apply({ ...config, version: "1.35" });

  const path = `/kube/${cluster.stored!.state.id}`;
  expect(await api.get(path)).toMatchObject({ version: "1.35.1", updatePolicy: "NEVER_UPDATE" });
  expect(api.emulator.calls.filter((call) => call.path.startsWith(path) && call.status !== 200)).toEqual([]);
});

test("a creation that times out says what the cluster or pool was doing", async () => {
  const timeouts = { create: "1ms" };
  const kube_id = idOf(await api.cluster());
  const holds = [api.emulator.holdOperation(), api.emulator.holdOperation()];
  await expect(
    new Driven(api.emulator, "ovhkube_cluster").apply({ name: "slow", region: "GRA11", timeouts }),
  ).rejects.toThrow("to be READY. Last seen: the cluster is INSTALLING");
  await expect(
    new Driven(api.emulator, "ovhkube_node_pool").apply({ kube_id, name: "slow", flavor_name: "b3-8", timeouts }),
  ).rejects.toThrow('to be READY. Last seen: pool "slow" is INSTALLING');
  for (const hold of holds) hold.release();
});
