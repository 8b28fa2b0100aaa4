import { idOf, standardPlan, useEmulator } from "../emulator/harness";
import { Driven } from "../support/provider-driver";

const api = useEmulator();
const plain = { region: "EU-WEST-PAR", plan: "standard", private_network_id: "network", nodes_subnet_id: "subnet" };
const base = { ...plain, store_kubeconfig: false, deletion_protection: false, allow_duplicate_name: true };
const flags = { disable_public_networking: true, private_network_configuration: { use_user_gateway: true } };
const atOvh = { disablePublicNetworking: true, privateNetworkConfiguration: { useUserGateway: true } };
const newCluster = () => new Driven(api.emulator, "ovhkube_cluster");
const liveOf = (cluster: Driven) => api.get(`/kube/${cluster.stored!.state.id}`);
const bothStay = /disable_public_networking stays true\n {2}private_network_configuration.use_user_gateway stays true/;

describe("a private cluster", () => {
  let cluster: Driven;
  beforeAll(() => (cluster = newCluster()).apply({ ...base, ...flags }));

  test("is created with both settings, and its next plan is empty", async () => {
    expect(await liveOf(cluster)).toMatchObject(atOvh);
    expect(await cluster.plan({ ...base, ...flags })).toMatchObject({ changes: false, warnings: "" });
  });

  test.each([
    [{ disable_public_networking: false }, "OVH cannot change disable_public_networking"],
    [{ private_network_configuration: { use_user_gateway: false } }, /cannot change \S+use_user_gateway/],
  ])("is not replaced for %j", (changes, message) =>
    expect(cluster.plan({ ...base, ...flags, ...changes })).rejects.toThrow(message),
  );

  test("stays private when the settings leave the code, and says that its successor would not", async () => {
    expect(await cluster.plan(base)).toMatchObject({ changes: false, warnings: expect.stringMatching(bothStay) });
    const attributes = { ...base, region: "EU-SOUTH-MIL" };
    expect((await cluster.plan(attributes)).warnings).toMatch(
      /less private.*disable_public_networking and \S+use_user_gateway/,
    );
    expect((await cluster.plan({ ...attributes, ...flags })).warnings).toBe("");
  });

  test("refuses a pool with floating IPs at plan", async () => {
    const pool = { kube_id: cluster.stored!.state.id, flavor_name: "b3-8", availability_zones: ["eu-west-par-a"] };
    await expect(
      new Driven(api.emulator, "ovhkube_node_pool").plan({ ...pool, attach_floating_ips: { enabled: true } }),
    ).rejects.toThrow("No floating IPs in a private cluster");
  });

  test("warns that the free plan's routing is ignored, and keeps its own gateway when that is written", async () => {
    const private_network_configuration = { default_vrack_gateway: "10.0.0.1" };
    const { warnings } = await cluster.apply({ ...base, ...flags, private_network_configuration });
    expect(warnings).toContain("The standard plan ignores this routing");
    expect(await liveOf(cluster)).toMatchObject(atOvh);
  });
});

test.each([
  [{ region: "GRA11", plan: null, disable_public_networking: true }, "is for the standard plan only"],
  [{ private_network_configuration: { use_user_gateway: true } }, "use_user_gateway needs disable_public_networking"],
])("a new cluster with %j is refused at plan", (changes, message) =>
  expect(newCluster().plan({ ...base, ...changes })).rejects.toThrow(message),
);

test("a public cluster takes false for both settings, and cannot be made private", async () => {
  const cluster = newCluster();
  await cluster.apply(base);
  const off = { ...base, disable_public_networking: false, private_network_configuration: { use_user_gateway: false } };
  expect(await cluster.plan(off)).toMatchObject({ changes: false, warnings: "" });
  await expect(cluster.plan({ ...base, ...flags })).rejects.toThrow("OVH cannot change disable_public_networking");
});

describe("a takeover", () => {
  let official: any;
  beforeAll(async () => {
    official = {
      ...plain,
      id: idOf(await api.cluster({ ...standardPlan, ...atOvh })),
      service_name: api.emulator.serviceName,
      disable_public_networking: true,
      private_network_configuration: [{ default_vrack_gateway: "", use_user_gateway: true }],
      customization: [{ apiserver: [{ admissionplugins: [{ enabled: ["NodeRestriction"] }] }] }],
      timeouts: { read: "5m" },
    };
  });

  test.each(["import", "move"])("by %s keeps both settings, and names them if the code does not", async (way) => {
    const cluster = newCluster();
    if (way === "import") await cluster.import(`${official.service_name}/${official.id}`);
    else expect(await cluster.move("ovh_cloud_project_kube", official)).toBe("");
    expect(cluster.stored!.state).toMatchObject(flags);
    expect(await cluster.plan(base)).toMatchObject({ replaces: false, warnings: expect.stringMatching(bothStay) });
    expect(await cluster.apply({ ...base, ...flags })).toMatchObject({ replaces: false, warnings: "" });
    expect(await liveOf(cluster)).toMatchObject(atOvh);
  });

  test("names each setting that it does not know, at any depth, without its value", async () => {
    const newer = { etcd_key: "hunter2", unused: "", private_network_configuration: [{ mtu: 9000, jumbo: false }] };
    const warnings = await newCluster().move("ovh_cloud_project_kube", { ...official, ...newer });
    expect(warnings).toContain("has etcd_key, private_network_configuration.mtu, which this provider does not know");
    expect(warnings).not.toContain("hunter2");
  });

  test("of another type of the official provider points to import", () =>
    expect(newCluster().move("ovh_cloud_managed_kubernetes", official)).rejects.toThrow("Import the resource instead"));
});
