import { UNKNOWN } from "../../lib/plugin/values";
import { idOf, standardPlan, useEmulator } from "../emulator/harness";
import { NETWORK, STREAM, SUBNETS } from "../support/full-cluster";
import { Driven } from "../support/provider-driver";

const api = useEmulator();
const network = { private_network_id: NETWORK, nodes_subnet_id: SUBNETS[0] };
const paris = { region: "EU-WEST-PAR", plan: "standard", ...network };
const plugins = (admissionplugins: object) => ({ customization_apiserver: { admissionplugins } });
const ranges = (pods_ipv4_cidr: string) => ({ ip_allocation_policy: { pods_ipv4_cidr } });

describe("a running cluster", () => {
  const running = {
    name: "old",
    region: "GRA11",
    version: "1.31",
    deletion_protection: false,
    store_kubeconfig: false,
  };
  let cluster: Driven;
  beforeAll(async () => {
    await api.cluster({ name: "old", region: "WAW1" });
    await (cluster = new Driven(api.emulator, "ovhkube_cluster")).apply(running);
  });

  test.each<[object, RegExp]>([
    [{ region: "EU-WEST-PAR" }, /EU-WEST-PAR has no free plan. Set plan to "standard"/],
    [{ ...paris, region: "SBG5" }, /SBG5 has no standard plan/],
    [{ ...paris, nodes_subnet_id: null }, /The standard plan needs private_network_id and nodes_subnet_id/],
    [{ region: "GRA99" }, /Unknown region/],
    [{ region: "WAW1" }, /has a cluster named "old" in WAW1/],
    [{ region: "SBG5", version: "1.43" }, /Version 1.43 is not on offer. These are: 1.31, /],
    [{ version: "1.43" }, /Version 1.43 is not on offer/],
    [ranges("10.8.0.0/16"), /ip_allocation_policy is for the standard plan only/],
    [{ ...paris, ...ranges("10.8.0.0/24") }, /give a private \/16 or larger/],
    [{ ...paris, ...ranges("11.8.0.0/16") }, /give a private \/16 or larger/],
    [{ ...paris, ...ranges("10.0.0.0/12") }, /10.3.0.0\/16 for services: keep them apart/],
    [{ private_network_id: NETWORK, load_balancers_subnet_id: SUBNETS[1] }, /needs nodes_subnet_id/],
    [{ ...network, load_balancers_subnet_id: "subnet" }, /give the UUID/],
    [{ region: "SBG5", ...plugins({ disabled: ["NodeRestriction"] }) }, /NodeRestriction cannot be turned off/],
    [plugins({ enabled: ["AlwaysPull"] }), /no admission plugin "AlwaysPull"/],
    [{ private_network_configuration: { default_vrack_gateway: "10.0.0.1" } }, /needs a private network/],
  ])("is not changed to %j, which OVH would refuse", async (changes, message) => {
    await expect(cluster.plan({ ...running, ...changes })).rejects.toThrow(message);
  });

  test.each([
    paris,
    { ...paris, ...ranges("172.16.0.0/13") },
    { kube_proxy_mode: "ipvs" },
    { ...paris, nodes_subnet_id: UNKNOWN },
  ])("may be replaced for %j", async (changes) =>
    expect(await cluster.plan({ ...running, ...changes })).toMatchObject({ replaces: true, warnings: "" }),
  );

  test("keeps running a withdrawn version, but is not replaced by a cluster that asks for it", async () => {
    api.emulator.setBehaviour({ oldestVersion: "withdrawn" });
    expect((await cluster.plan({ ...running, name: "renamed" })).changes).toBe(true);
    await expect(cluster.plan({ ...running, region: "SBG5" })).rejects.toThrow("Version 1.31 is not on offer");
  });

  test("is planned all the same when OVH's schema cannot be read", async () => {
    api.emulator.injectFault({ kind: "forbidden", route: "GET /cloud.json" });
    expect((await cluster.plan({ ...running, version: "1.32" })).changes).toBe(true);
  });

  test("can be given what OVH has begun to offer since this release", async () => {
    process.env.OVHKUBE_IGNORE_CATALOGUE = "1";
    const plan = cluster.plan({ ...running, region: "EU-WEST-PAR" });
    const { warnings } = await plan.finally(() => delete process.env.OVHKUBE_IGNORE_CATALOGUE);
    expect(warnings).toContain("EU-WEST-PAR has no free plan");
  });
});

describe("a new pool", () => {
  const ids: Record<string, string> = {};
  beforeAll(async () => {
    [ids.GRA11, ids.Paris] = [idOf(await api.cluster()), idOf(await api.cluster(standardPlan))];
    await api.pool(`/kube/${ids.GRA11}`, { name: "taken" });
  });

  test.each<[string, object, RegExp]>([
    ["Paris", {}, /needs exactly one of eu-west-par-a, eu-west-par-b, eu-west-par-c/],
    ["Paris", { availability_zones: ["eu-west-par-d"] }, /needs exactly one of/],
    ["Paris", { availability_zones: ["eu-west-par-a", "eu-west-par-b"] }, /needs exactly one of/],
    ["GRA11", { availability_zones: ["eu-west-par-a"] }, /GRA11 has no zones/],
    ["GRA11", { attach_floating_ips: { enabled: true } }, /Floating IPs need the standard plan/],
    ["GRA11", { anti_affinity: true, desired_nodes: 6 }, /at most 5 with anti_affinity/],
    ["GRA11", { desired_nodes: 101 }, /desired_nodes \(101\) is above max_nodes \(100\)/],
    ["GRA11", { max_nodes: 1000 }, /at most 999/],
    [
      "GRA11",
      { name: "taken", import_as: "ovhkube_node_pool.a" },
      /terraform import ovhkube_node_pool.'a' \w+\/[\w-]+\/[\w-]+\n/,
    ],
  ])("in %s with %j is refused at plan", async (place, settings, message) => {
    const pool = new Driven(api.emulator, "ovhkube_node_pool");
    await expect(pool.plan({ kube_id: ids[place], flavor_name: "b3-8", ...settings })).rejects.toThrow(message);
  });
});

test.concurrent.each([
  ["ovhkube_node_pool", { flavor_name: "b3-8" }],
  ["ovhkube_ip_restrictions", { ips: ["192.0.2.0/24"] }],
  ["ovhkube_oidc", { client_id: "kube", issuer_url: "https://issuer.invalid" }],
  ["ovhkube_log_subscription", { kind: "audit", stream_id: STREAM }],
])("%s leaves its cluster only for one that exists, or when told that it is being replaced", async (type, settings) => {
  const [first, second] = [idOf(await api.cluster()), idOf(await api.cluster())];
  const resource = new Driven(api.emulator, type);
  await resource.apply({ ...settings, kube_id: first });
  const moved = (changes: object) => resource.plan({ ...settings, kube_id: first, ...changes });

  await expect(moved({ kube_id: `${first}0` })).rejects.toThrow("No such cluster");
  await expect(moved({ service_name: "typo" })).rejects.toThrow("The project id may be wrong");
  await expect(moved({ kube_id: UNKNOWN })).rejects.toThrow("The cluster is unknown until apply");
  expect((await moved({ kube_id: UNKNOWN, cluster_replaceable: true })).replaces).toBe(true);
  expect((await moved({ kube_id: second })).replaces).toBe(true);
});

test.each([
  [{ kind: "audits" }, /no kind of log "audits"/],
  [{ stream_id: STREAM.slice(1) }, /give the UUID/],
])("a log subscription is not replaced by one with %j", async (changes, message) => {
  const config = { kube_id: idOf(await api.cluster()), kind: "audit", stream_id: STREAM, ...changes };
  await expect(new Driven(api.emulator, "ovhkube_log_subscription").plan(config)).rejects.toThrow(message);
});
