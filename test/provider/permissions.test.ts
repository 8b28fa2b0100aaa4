import { routes } from "../../lib/emulator";
import { iamActionsOf } from "../../lib/emulator/api/permissions";
import { ClusterApi } from "../../lib/ovh/cluster";
import { UNKNOWN } from "../../lib/plugin/values";
import { useEmulator } from "../emulator/harness";
import { clientOf } from "../ovh/servers";
import { publishedRoutes } from "../support/contract";
import { NETWORK, STREAM, SUBNETS } from "../support/full-cluster";
import { accessRulesFor, documentedJobs, iamPolicyFor, keyArguments } from "../support/policies";
import { Driven } from "../support/provider-driver";
import { testWithReference } from "../support/reference";

const api = useEmulator();
const driven = (type: string) => new Driven(api.emulator, `ovhkube_${type}`, keyArguments(api.emulator));
afterEach(() => api.emulator.setPermissions({}));

async function wholeLife(type: string, first: object, second: object = {}) {
  const resource = driven(type);
  await resource.apply(first);
  await resource.apply({ ...first, ...second });
  await resource.destroy();
}

const changing = (changes: object) => async (kube_id: string) => {
  const settings = { ...keyArguments(api.emulator), import_kubeconfig: false };
  const cluster = new Driven(api.emulator, "ovhkube_cluster", settings);
  await cluster.import(`${api.emulator.serviceName}/${kube_id}`);
  expect((await cluster.apply({ region: "GRA11", store_kubeconfig: false, ...changes })).changes).toBe(true);
};

const jobs: Record<string, (kube_id: string) => Promise<unknown>> = {
  "Connect, or fetch a kubeconfig": async (kube_id) => {
    await driven("connection").apply({ kube_id });
    return driven("connection").lookUp("ovhkube_kubeconfig", { kube_id });
  },
  "Create and destroy a cluster": () => wholeLife("cluster", { name: "new", region: "GRA11", version: "1.34" }),
  "Rename and upgrade it": changing({ name: "renamed", version: "1.35", update_policy: "NEVER_UPDATE" }),
  "Customize it": changing({ customization_kube_proxy: { iptables: { sync_period: "PT45S" } } }),
  "Change its network settings": changing({
    private_network_id: NETWORK,
    load_balancers_subnet_id: SUBNETS[1],
    private_network_configuration: { default_vrack_gateway: "10.0.0.1" },
  }),
  "Node pools": async (kube_id) => {
    await driven("node_pool").plan({ kube_id: UNKNOWN, region: "GRA11", flavor_name: "b3-8" });
    await wholeLife("node_pool", { kube_id, flavor_name: "b3-8" }, { desired_nodes: 2 });
  },
  "List nodes": async (kube_id) => {
    await driven("node_pool").lookUp("ovhkube_nodes", { kube_id });
    await driven("node_pool").lookUp("ovhkube_node_pool_nodes", { kube_id, name: "web" });
  },
  OIDC: (kube_id) =>
    wholeLife("oidc", { kube_id, client_id: "a", issuer_url: "https://a.invalid" }, { client_id: "b" }),
  "IP restrictions": (kube_id) => wholeLife("ip_restrictions", { kube_id, ips: ["192.0.2.0/24"] }),
  "Log subscriptions": (kube_id) => wholeLife("log_subscription", { kube_id, kind: "audit", stream_id: STREAM }),
};

async function clusterId() {
  const network = { privateNetworkId: NETWORK, nodesSubnetId: SUBNETS[0] };
  const cluster = await api.cluster({ version: "1.34", ...network, nodepools: [{ name: "web", flavorName: "b3-8" }] });
  return cluster.split("/")[2];
}

test("every job in the manual is tried here, or through Terraform", () => {
  expect([...Object.keys(jobs), "Rotate", "Wipe"].sort()).toEqual([...documentedJobs].sort());
});

test.each(Object.keys(jobs))("%s: the documented actions are enough, and each is used", async (job) => {
  const id = await clusterId();
  const [policy, seen] = [iamPolicyFor(job), api.emulator.calls.length];
  api.emulator.setPermissions({ ...policy, ...accessRulesFor("Everything") });
  await jobs[job](id);

  const calls = api.emulator.calls.slice(seen).filter(({ authentication }) => authentication);
  expect(calls.filter(({ status }) => status === 403).map(({ route }) => route)).toEqual([]);
  const used = calls.flatMap(({ route }) => iamActionsOf(route));
  expect(policy.iamActions!.filter((action) => !used.includes(action))).toEqual([]);
});

test("a call that lacks IAM actions has no effect, and the error names them", async () => {
  const id = await clusterId();
  api.emulator.setPermissions({ iamActions: ["publicCloudProject:apiovh:*"] });
  await expect(jobs["Log subscriptions"](id)).rejects.toThrow(
    "missing IAM actions: ldp:apiovh:output/graylog/stream/forwardTo",
  );
  expect(await api.get(`/kube/${id}/log/subscription`)).toEqual([]);
});

test("access rules bind the application key, and no token", async () => {
  const id = await clusterId();
  api.emulator.setPermissions({ accessRules: [{ method: "GET", path: "/*" }] });
  await expect(jobs["IP restrictions"](id)).rejects.toThrow("This call has not been granted");
  expect((await api.send("PUT", `/kube/${id}/ipRestrictions`, { ips: [] })).status).toBe(200);
});

test.each([iamPolicyFor("Rotate"), accessRulesFor("Rotation only")])("OVH refuses a wipe under %j", async (policy) => {
  const { applicationKey, applicationSecret, consumerKey } = api.emulator.credentials;
  const client = clientOf({ endpoint: api.emulator.env.OVH_ENDPOINT, applicationKey, applicationSecret, consumerKey });
  const cluster = new ClusterApi(client, api.emulator.serviceName, await clusterId());
  api.emulator.setPermissions(policy);
  await expect(cluster.reset({})).rejects.toMatchObject({ status: 403 });
});

test("an action without its prefix is refused, since it would grant nothing", () => {
  expect(() => api.emulator.setPermissions({ iamActions: ["kube/get"] })).toThrow("Give the action in full");
});

testWithReference("the emulator asks for the action that OVH's schema names, on every route", () => {
  const published = routes.filter((route) => publishedRoutes().has(route));
  expect(published.map((route) => iamActionsOf(route)[0])).toEqual(
    published.map((route) => publishedRoutes().get(route)!.iamAction),
  );
  expect(published.length).toBeGreaterThan(40);
});
