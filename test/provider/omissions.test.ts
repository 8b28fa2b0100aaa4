import { provider } from "../../lib/provider/provider";
import { useEmulator } from "../emulator/harness";
import { NETWORK, SUBNETS } from "../support/full-cluster";
import { Driven } from "../support/provider-driver";

const api = useEmulator();
const STAYS = Symbol("stays");
/** An attribute, a value that is not its default, and what OVH must have once it is deleted from the code. */
type Row = [path: string, value: unknown, afterwards: unknown];

const network = { private_network_id: NETWORK, nodes_subnet_id: SUBNETS[0] };
const standard = { region: "EU-WEST-PAR", plan: "standard", ...network };
const proxy = (path: string, value = "PT45S"): Row => [`customization_kube_proxy.${path}`, value, null];
const cilium = (path: string, value: unknown): Row => [`customization_cilium.${path}`, value, STAYS];
const amounts = ["backend", "frontend"].flatMap((end) =>
  ["limits.cpu", "limits.memory", "requests.cpu", "requests.memory"].map((amount) =>
    cilium(`hubble.ui.${end}_resources.${amount}`, "1"),
  ),
);

const table: Record<string, { required: object; rows: Row[] }> = {
  ovhkube_cluster: {
    required: { region: standard.region, store_kubeconfig: false },
    rows: [
      ["name", "first", STAYS],
      ["version", "1.33", STAYS],
      ["plan", "standard", STAYS],
      ["update_policy", "NEVER_UPDATE", "ALWAYS_UPDATE"],
      ["kube_proxy_mode", "ipvs", STAYS],
      ["nodes_subnet_id", SUBNETS[0], STAYS],
      ["private_network_id", NETWORK, STAYS],
      ["load_balancers_subnet_id", SUBNETS[1], null],
      ["private_network_configuration.default_vrack_gateway", "10.0.0.1", null],
      ["private_network_configuration.private_network_routing_as_default", true, false],
      ["disable_public_networking", true, STAYS],
      ["private_network_configuration.use_user_gateway", true, STAYS],
      ["ip_allocation_policy.pods_ipv4_cidr", "10.8.0.0/16", STAYS],
      ["ip_allocation_policy.services_ipv4_cidr", "10.9.0.0/16", STAYS],
      ["customization_apiserver.admissionplugins.disabled", ["AlwaysPullImages"], []],
      [
        "customization_apiserver.admissionplugins.enabled",
        ["NodeRestriction"],
        ["AlwaysPullImages", "NodeRestriction"],
      ],
      ...["iptables", "ipvs"].flatMap((mode) => [proxy(`${mode}.min_sync_period`), proxy(`${mode}.sync_period`)]),
      ...["tcp_timeout", "tcp_fin_timeout", "udp_timeout"].map((name) => proxy(`ipvs.${name}`)),
      proxy("ipvs.scheduler", "lc"),
      cilium("cluster_id", 3),
      cilium("cluster_mesh.api_server.node_port", 31000),
      cilium("cluster_mesh.api_server.service_type", "NodePort"),
      ...["cluster_mesh", "hubble", "hubble.relay", "hubble.ui"].map((part) => cilium(`${part}.enabled`, true)),
      ...amounts,
    ],
  },
  ovhkube_node_pool: {
    required: { flavor_name: "b3-8" },
    rows: [
      ["name", "web", STAYS],
      ["anti_affinity", true, STAYS],
      ["monthly_billed", true, STAYS],
      ["availability_zones", ["eu-west-par-b"], STAYS],
      ["autoscale", true, false],
      ["min_nodes", 2, 0],
      ["max_nodes", 4, 100],
      ["desired_nodes", 3, STAYS],
      ["autoscaling_scale_down_unneeded_time_seconds", 60, 600],
      ["autoscaling_scale_down_unready_time_seconds", 60, 1200],
      ["autoscaling_scale_down_utilization_threshold", 0.25, 0.5],
      ["attach_floating_ips.enabled", true, false],
      ["template.metadata.labels", { role: "web" }, null],
      ["template.metadata.annotations", { owner: "web" }, null],
      ["template.metadata.finalizers", ["example.com/web"], null],
      ["template.spec.taints", [{ key: "gpu", value: "yes", effect: "NoSchedule" }], null],
      ["template.spec.unschedulable", true, null],
    ],
  },
  ovhkube_oidc: {
    required: { client_id: "kube", issuer_url: "https://issuer.invalid" },
    rows: [
      ["oidc_username_claim", "email", null],
      ["oidc_username_prefix", "sso:", null],
      ["oidc_groups_claim", ["groups"], null],
      ["oidc_groups_prefix", "sso:", null],
      ["oidc_required_claim", ["team=web"], null],
      ["oidc_signing_algs", ["ES256"], ["RS256"]],
      ["oidc_ca_content", "Y2E=", null],
    ],
  },
};

const at = (fields: any, path: string) => path.split(".").reduce((value, name) => value?.[name] ?? null, fields);

function configOf(rows: Row[]) {
  const config: any = {};
  for (const [path, value] of rows) {
    const names = path.split(".");
    names.slice(0, -1).reduce((parent, name) => (parent[name] ??= {}), config)[names.at(-1)!] = value;
  }
  return config;
}

/** A resource that was deployed with every row's value, and the configuration that has none of them. */
async function deployed(type: string) {
  const { region, plan } = standard;
  const cluster = { region, plan, privateNetworkId: NETWORK, nodesSubnetId: SUBNETS[0] };
  const parent = type === "ovhkube_cluster" ? {} : { kube_id: (await api.cluster(cluster)).split("/")[2] };
  const bare: any = { ...table[type].required, ...parent };
  const resource = new Driven(api.emulator, type);
  await resource.apply({ ...bare, allow_duplicate_name: true, ...configOf(table[type].rows) });
  return { resource, bare: { ...bare, allow_duplicate_name: true } };
}

const writesSince = (count: number) =>
  api.emulator.calls
    .slice(count)
    .map(({ route }) => route)
    .filter((route) => !/^GET|kubeconfig$/.test(route));

describe.each(Object.entries(table))("%s", (type, { rows }) => {
  test("each setting that leaves the code returns to its default, or the plan says that it stays", async () => {
    const { resource, bare } = await deployed(type);
    const { warnings, replaces } = await resource.apply(bare);
    const { refreshed, changes } = await resource.plan(bare);

    const outcome = ([path, value]: Row) => {
      const live = at(refreshed!.state, path);
      return [path, live, warnings.includes(` ${path} stays ${JSON.stringify(value)}`)];
    };
    const expected = ([path, value, afterwards]: Row) =>
      afterwards === STAYS ? [path, value, true] : [path, afterwards, false];
    expect(rows.map(outcome)).toEqual(rows.map(expected));
    expect([replaces, changes]).toEqual([false, false]);
  });

  test("one setting that leaves the code takes no other with it", async () => {
    const { resource, bare } = await deployed(type);
    const restorable = rows.filter(([path, , afterwards]) => afterwards !== STAYS && !path.endsWith("plugins.enabled"));
    const leaving = restorable.filter((_, index) => index % 2 === 0);
    const remaining = rows.filter((row) => !leaving.includes(row));
    await resource.apply({ ...bare, ...configOf(remaining) });
    const { refreshed, changes } = await resource.plan({ ...bare, ...configOf(remaining) });

    const isAsDeclared = ([path, value]: Row) => JSON.stringify(at(refreshed!.state, path)) === JSON.stringify(value);
    expect(restorable.filter(isAsDeclared)).toEqual(restorable.filter((row) => !leaving.includes(row)));
    expect(changes).toBe(false);
  });

  test("an import resets nothing, even in a later update, and the plan names what differs from a default", async () => {
    const { resource, bare } = await deployed(type);
    const { service_name, kube_id, id } = resource.stored!.state;
    await resource.import([...new Set([service_name, kube_id ?? id, id])].join("/"));
    const seen = api.emulator.calls.length;
    const { warnings } = await resource.apply({ ...bare, timeouts: { default: "1h" } });

    expect(writesSince(seen)).toEqual([]);
    const restorable = rows.filter(([path, , afterwards]) => afterwards !== STAYS && !path.endsWith("plugins.enabled"));
    expect(restorable.filter(([path]) => !warnings.includes(` ${path.split(".")[0]}`))).toEqual([]);
  });
});

test("state from 0.1.0, which does not say what was declared, has nothing reset, and the plan says so", async () => {
  const { resource, bare } = await deployed("ovhkube_node_pool");
  resource.stored!.private = undefined;
  const { changes, warnings } = await resource.plan({ ...bare, template: resource.stored!.state.template });
  expect(changes).toBe(false);
  expect(warnings).toMatch(/autoscale stays true\n.*min_nodes stays 2\n/s);
});

test("a default that could not be restored is restored by the next apply", async () => {
  const { resource, bare } = await deployed("ovhkube_node_pool");
  api.emulator.injectFault({ kind: "forbidden", route: "PUT /kube/{kubeId}/nodepool/{nodePoolId}" });
  await expect(resource.apply(bare)).rejects.toThrow("missing IAM actions");
  await resource.apply(bare);
  expect((await resource.plan(bare)).refreshed!.state).toMatchObject({ autoscale: false, max_nodes: 100 });
});

test("once a setting is back at its default, a change from outside is left alone", async () => {
  const { resource, bare } = await deployed("ovhkube_node_pool");
  await resource.apply(bare);
  await api.ok("PUT", `/kube/${bare.kube_id}/nodepool/${resource.stored!.state.id}`, { maxNodes: 7 });
  expect(await resource.plan(bare)).toMatchObject({
    changes: false,
    warnings: expect.stringContaining("max_nodes stays 7"),
  });
});

test("the table has every attribute that could keep its value after leaving the code", () => {
  // The project comes from the environment instead, and a pool's region is its cluster's.
  const derived = ["service_name", "region"];
  const sticky = (attributes: any, prefix = ""): string[] =>
    Object.entries<any>(attributes).flatMap(([name, { optional, computed, type, default: usual }]) => {
      if (!prefix && (!optional || !computed || usual !== undefined || derived.includes(name))) return [];
      return type.kind === "object" ? sticky(type.attributes, `${prefix}${name}.`) : prefix + name;
    });
  for (const [type, { attributes }] of Object.entries(provider.resources)) {
    expect([type, (table[type]?.rows ?? []).map(([path]) => path).sort()]).toEqual([type, sticky(attributes).sort()]);
  }
});

test.each([{ oidc_signing_algs: ["RS256"] }, {}])("importing OIDC with %j plans no change", async (declared) => {
  const cluster = await api.cluster();
  await api.ok("POST", `${cluster}/openIdConnect`, { clientId: "kube", issuerUrl: "https://issuer.invalid" });
  const [resource, kube_id] = [new Driven(api.emulator, "ovhkube_oidc"), cluster.split("/")[2]];
  await resource.import(`${api.emulator.serviceName}/${kube_id}`);
  const plan = await resource.plan({ ...table.ovhkube_oidc.required, kube_id, ...declared });
  expect(plan).toMatchObject({ changes: false, warnings: "" });
});

test("a duration that OVH respells is no change", async () => {
  api.emulator.setBehaviour({ wholeMinutes: "respelled" });
  const resource = new Driven(api.emulator, "ovhkube_cluster");
  const config = (sync_period: string) => ({
    region: "GRA11",
    store_kubeconfig: false,
    customization_kube_proxy: { iptables: { sync_period, min_sync_period: "PT0S" } },
  });
  await resource.apply(config("PT120S"));
  expect(await resource.plan(config("PT120S"))).toMatchObject({
    changes: false,
    planned: { customization_kube_proxy: { iptables: { sync_period: "PT2M", min_sync_period: "P0D" } } },
  });
  expect((await resource.plan(config("PT121S"))).changes).toBe(true);
});
