import { standardPlan, useEmulator } from "./harness";

const api = useEmulator();
const { region } = standardPlan;
const gatewaySettings = { name: "out", model: "s" };
const refusal = async (method: string, path: string, body?: object) => {
  const { status, json } = await api.send(method, path, body);
  return `${status} ${json?.message}`;
};

test("a network, its subnet and its gateway carry a cluster, and can be deleted only after it", async () => {
  const { ids, path, subnetPath } = await api.network(region);
  const { id: operationId } = await api.ok("POST", `${subnetPath}/gateway`, gatewaySettings);
  const { status, resourceId } = await api.get(`/operation/${operationId}`);
  expect(status).toBe("completed");
  const gateway = `/region/${region}/gateway/${resourceId}`;
  await api.ok("PUT", gateway, { name: "out", model: "m" });
  expect(await api.get(gateway)).toMatchObject({
    model: "m",
    interfaces: [{ ip: "10.0.0.1", subnetId: ids.nodesSubnetId }],
  });
  expect(await refusal("DELETE", subnetPath)).toMatch(/^409 Subnet \S+ is in use/);

  const cluster = await api.cluster({ ...standardPlan, ...ids });
  await api.ok("DELETE", gateway);
  expect(await refusal("DELETE", path)).toMatch(/^409 Subnet \S+ is in use/);
  await api.ok("DELETE", cluster);
  await api.ok("DELETE", `${path}/subnet/${ids.nodesSubnetId}`);
  expect(await api.get(`${path}/subnet`)).toEqual([]);
  await api.ok("DELETE", path);
  expect(await refusal("GET", path)).toMatch(/^404 Network/);
});

test("a subnet made through either route shows in both, and a region can be added and removed", async () => {
  const { path, regionalPath } = await api.network("GRA11");
  await api.ok("POST", `${regionalPath}/subnet`, {
    name: "b",
    cidr: "10.1.0.0/24",
    enableDhcp: true,
    enableGatewayIp: false,
  });
  expect(await api.get(`${path}/subnet`)).toMatchObject([
    { cidr: "10.0.0.0/24", gatewayIp: "10.0.0.1" },
    { gatewayIp: null, ipPools: [{ start: "10.1.0.2", end: "10.1.0.254", region: "GRA11", dhcp: true }] },
  ]);
  expect(await api.get(`${regionalPath}/subnet`)).toMatchObject([{ cidr: "10.0.0.0/24" }, { name: "b" }]);

  await api.ok("POST", `${path}/region`, { region: "SBG5" });
  await api.ok("PUT", path, { name: "renamed" });
  await api.ok("DELETE", regionalPath);
  expect(await api.get(path)).toMatchObject({ name: "renamed", regions: [{ region: "SBG5" }] });
  expect(await api.get(`${path}/subnet`)).toEqual([]);
});

test("what does not fit a network is refused", async () => {
  const [{ ids, path, range }, other] = [await api.network("GRA11"), await api.network("GRA11")];
  const { id, vlanId } = await api.get(path);
  const cluster = { region: "GRA11", ...ids };
  for (const [route, body, message] of [
    ["/network/private", { name: "twin", vlanId }, /^409 VLAN \d+ is already in use/],
    [`${path}/region`, { region: "GRA11" }, /^400 .*already activated/],
    [`${path}/subnet`, { ...range, network: "10.0.0.0/16" }, /^400 10.0.0.0\/16 overlaps/],
    [`${path}/subnet`, { ...range, network: "10.9.0.0/24" }, /^400 10.0.0.2 is not in 10.9.0.0\/24/],
    [`${path}/subnet`, { ...range, region: "SBG5" }, /^404 Network \S+ in SBG5/],
    ["/kube", { ...cluster, privateNetworkId: id }, /^400 .*Give the network's OpenStack id/],
    ["/kube", { ...cluster, region: "SBG5" }, /^400 .*is in GRA11, not in SBG5/],
    ["/kube", { ...cluster, nodesSubnetId: other.ids.nodesSubnetId }, /^400 \[nodesSubnetId\] The network has no/],
  ] as const) {
    expect(await refusal("POST", route, body)).toMatch(message);
  }
});
