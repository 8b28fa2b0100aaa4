import { kubernetesRequest, routes } from "../../lib/emulator";
import { contractViolations, publishedRoutes } from "../support/contract";
import { describeWithReference } from "../support/reference";
import * as support from "./harness";

const { certificatesOf, idOf, oidc, privateNetwork, standardPlan, subnetId, subscription, userOf, withUser } = support;
const api = support.useEmulator();

async function lifecycle() {
  const cluster = await api.cluster({ version: "1.33", nodepools: [{ flavorName: "d2-4" }] });
  expect(await api.get("/kube")).toContain(idOf(cluster));
  await api.ok("PUT", cluster, { name: "renamed" });
  await api.ok("POST", `${cluster}/update`, { strategy: "NEXT_MINOR" });
  await api.ok("PUT", `${cluster}/updatePolicy`, { updatePolicy: "NEVER_UPDATE" });
  await api.ok("POST", `${cluster}/update`, { strategy: "LATEST_PATCH" });
  await api.ok("POST", `${cluster}/restart`, { force: true });
  expect(await api.get(cluster)).toMatchObject({
    name: "renamed",
    status: "READY",
    plan: "free",
    version: "1.34.1",
    nextUpgradeVersions: ["1.35"],
    updatePolicy: "NEVER_UPDATE",
  });
  expect(await api.get(`${cluster}/nodepool`)).toMatchObject([{ flavor: "d2-4", currentNodes: 1, status: "READY" }]);
  expect(await api.get(`${cluster}/metrics/etcdUsage`)).toMatchObject({ quota: 400 * 2 ** 20 });
  expect(await api.during("DELETE", cluster, undefined, () => api.status(cluster))).toBe("DELETING");
  expect((await api.send("GET", cluster)).status).toBe(404);
  expect(await api.get("/kube")).not.toContain(idOf(cluster));
}

async function settings() {
  const cluster = await api.cluster(standardPlan);
  const kubeProxy = { ipvs: { scheduler: "rr", syncPeriod: "PT30S" } };
  const cilium = { hubble: { enabled: true } };
  const admissionPlugins = { enabled: ["NodeRestriction"], disabled: ["AlwaysPullImages"] };
  await api.ok("PUT", `${cluster}/customization`, { kubeProxy, cilium });
  await api.ok("PUT", `${cluster}/customization`, { apiServer: { admissionPlugins } });
  expect(await api.get(`${cluster}/customization`)).toMatchObject({
    kubeProxy,
    cilium,
    apiServer: { admissionPlugins },
  });

  const gateway = { defaultVrackGateway: "10.0.0.1", privateNetworkRoutingAsDefault: true };
  await api.ok("PUT", `${cluster}/privateNetworkConfiguration`, gateway);
  await api.ok("PUT", `${cluster}/updateLoadBalancersSubnetId`, { loadBalancersSubnetId: subnetId });
  expect(await api.get(`${cluster}/privateNetworkConfiguration`)).toEqual(gateway);
  expect(await api.get(cluster)).toMatchObject({
    loadBalancersSubnetId: subnetId,
    ipAllocationPolicy: { podsIpv4Cidr: "10.240.0.0/13", servicesIpv4Cidr: "10.3.0.0/16" },
  });

  await api.ok("POST", `${cluster}/openIdConnect`, oidc);
  await api.ok("PUT", `${cluster}/openIdConnect`, { usernameClaim: "email" });
  expect(await api.get(`${cluster}/openIdConnect`)).toMatchObject({ ...oidc, usernameClaim: "email" });
  await api.ok("DELETE", `${cluster}/openIdConnect`);
  expect(await api.get(`${cluster}/openIdConnect`)).toEqual({ clientId: "", issuerUrl: "" });

  await api.ok("POST", `${cluster}/ipRestrictions`, { ips: ["10.0.0.0/8"] });
  await api.ok("PUT", `${cluster}/ipRestrictions`, { ips: ["192.0.2.0/24"] });
  await api.ok("POST", `${cluster}/ipRestrictions`, { ips: ["198.51.100.0/24"] });
  await api.ok("DELETE", `${cluster}/ipRestrictions/${encodeURIComponent("192.0.2.0/24")}`);
  expect(await api.get(`${cluster}/ipRestrictions`)).toEqual(["198.51.100.0/24"]);
}

async function pools() {
  const cluster = await api.cluster();
  const pool = await api.pool(cluster, { desiredNodes: 2, autoscale: true });
  expect(await api.during("PUT", pool, { desiredNodes: 4 }, () => api.get(pool))).toMatchObject({
    status: "UPSCALING",
    availableNodes: 2,
  });
  const [first, second, ...others] = await api.get(`${pool}/nodes`);
  expect(first.name).toMatch(/^workers-node-[\da-f]{6}$/);
  expect(await api.get(`${cluster}/node/${first.id}`)).toEqual(first);
  await api.ok("DELETE", `${cluster}/node/${first.id}`);
  await api.ok("PUT", pool, { nodesToRemove: [second.id] });
  expect(await api.get(`${cluster}/node`)).toEqual(others);
  expect(await api.get(`${cluster}/node?history=true`)).toMatchObject([{ id: first.id }, { id: second.id }]);
  await api.emulator.autoscale(idOf(cluster), idOf(pool), 5);
  expect(await api.get(pool)).toMatchObject({ desiredNodes: 5, availableNodes: 5, sizeStatus: "CAPACITY_OK" });
  await api.ok("DELETE", pool);
  expect((await api.send("GET", pool)).status).toBe(404);
}

async function logs() {
  const cluster = await api.cluster();
  const path = `${cluster}/log/subscription`;
  const operation = await api.during("POST", path, subscription, async ({ serviceName, operationId }) => {
    const operationPath = `/dbaas/logs/${serviceName}/operation/${operationId}`;
    expect(await api.get(operationPath)).toMatchObject({ state: "RUNNING", subscriptionId: null });
    return operationPath;
  });
  const { state, subscriptionId } = await api.get(operation);
  expect(state).toBe("SUCCESS");
  expect(await api.get(`${path}?kind=audit`)).toEqual([subscriptionId]);
  expect(await api.get(`${path}/${subscriptionId}`)).toMatchObject(subscription);
  expect((await api.get(cluster)).auditLogsSubscribed).toBe(true);
  await api.ok("DELETE", `${path}/${subscriptionId}`);
  expect(await api.get(path)).toEqual([]);
  expect((await api.ok("POST", `${cluster}/log/url`, { kind: "audit" })).url).toContain(idOf(cluster));
  expect((await api.ok("POST", `${cluster}/auditLogs`)).url).toContain(idOf(cluster));
}

async function capabilities() {
  const flavors = await api.get("/capabilities/kube/flavors?region=GRA11");
  expect(flavors).toContainEqual({ name: "b3-8", category: "b", state: "available", vCPUs: 2, ram: 8, gpus: 0 });
  expect(await api.get(`${await api.cluster()}/flavors`)).toEqual(flavors);
  expect(await api.get("/capabilities/kube/regions")).toEqual(expect.arrayContaining(["GRA11", "EU-WEST-PAR"]));
  expect(await api.get("/capabilities/kube/admissionplugins")).toContain("AlwaysPullImages");
  expect(await api.get("/capabilities/kube/log/kind")).toEqual(["audit"]);
  expect((await api.get("/capabilities/kube/log/kind/audit")).name).toBe("audit");
}

async function resets() {
  const kept = { ...privateNetwork, updatePolicy: "NEVER_UPDATE", kubeProxyMode: "ipvs" };
  const cluster = await api.cluster({ ...kept, version: "1.32" });
  const pool = await api.pool(cluster);
  await api.ok("POST", `${cluster}/openIdConnect`, oidc);
  await api.ok("PUT", `${cluster}/ipRestrictions`, { ips: ["192.0.2.0/24"] });
  await api.ok("POST", `${cluster}/log/subscription`, subscription);
  const [{ id: nodeId }] = await api.get(`${pool}/nodes`);

  await api.ok("POST", `${cluster}/kubeconfig/reset`);
  expect(await api.get(`${cluster}/ipRestrictions`)).toEqual(["192.0.2.0/24"]);

  await api.ok("POST", `${cluster}/reset`, { ...kept, workerNodesPolicy: "reinstall" });
  expect(await api.get(cluster)).toMatchObject(kept);
  expect(await api.get(`${pool}/nodes`)).toMatchObject([{ id: nodeId, status: "READY" }]);
  expect(await api.get(`${cluster}/ipRestrictions`)).toEqual([]);
  expect(await api.get(`${cluster}/log/subscription`)).toEqual([]);
  expect((await api.get(`${cluster}/openIdConnect`)).clientId).toBe("");

  await api.ok("POST", `${cluster}/reset`, {});
  expect(await api.get(`${cluster}/nodepool`)).toEqual([]);
  expect(await api.get(cluster)).toMatchObject({
    name: "test",
    version: "1.32.1",
    privateNetworkId: null,
    updatePolicy: "ALWAYS_UPDATE",
    kubeProxyMode: "iptables",
  });
  expect(await api.kubeconfig(cluster)).toContain("current-context: kubernetes-admin@test\n");
}

const scenarios = Object.entries({
  "a cluster is created, edited, upgraded and deleted": lifecycle,
  "customization, network, OIDC and IP restrictions read back as written": settings,
  "pools grow and shrink, and keep a history of their nodes": pools,
  "a log subscription goes through an operation": logs,
  "regions, flavors, plugins and log kinds are listed": capabilities,
  "a full reset loses what its request does not repeat": resets,
});

test.each(scenarios)("%s", (_, scenario) => scenario());

describeWithReference("OVH's published schema", () => {
  test("every route is served, and every request and reply conforms", async () => {
    api.emulator.calls.length = 0;
    for (const [, scenario] of scenarios) await scenario();
    const published = [...publishedRoutes().keys()].sort();
    const inProject = (route: string) => !/ \/(auth|dbaas|cloud|network|region|operation)/.test(route);
    const served = api.emulator.calls.filter(({ status }) => status === 200).map(({ route }) => route);
    expect(routes.filter(inProject).sort()).toEqual(published);
    expect([...new Set(served)].filter(inProject).sort()).toEqual(published);
    expect(contractViolations(api.emulator.calls)).toEqual([]);
  });

  test("a refusal names the route's IAM action", async () => {
    api.emulator.injectFault({ kind: "forbidden", times: Infinity });
    for (const [route, { iamAction }] of publishedRoutes()) {
      const [method, path] = route.replace(/[{}]/g, "").split(" ");
      expect((await api.send(method, path)).json.details.unauthorizedActionsByIAM).toBe(iamAction);
    }
  });

  test.each([
    ["POST /kube", { region: "GRA11", colour: "red" }, {}, "request must NOT have additional properties colour"],
    ["POST /kube", { region: "GRA11", name: null }, {}, "request /name must be string"],
    ["POST /kube", {}, {}, "request must have required property 'region'"],
    ["POST /kube/{kubeId}/reset", undefined, null, "request must be object"],
    ["POST /kube/{kubeId}/kubeconfig/reset", {}, null, "request must be empty"],
    ["GET /kube/{kubeId}", undefined, { status: "FINE" }, "reply /status must be equal to one of the allowed values"],
    ["GET /kube/{kubeId}", undefined, { customization: { x: 1 } }, "reply /customization must NOT have additional"],
    ["GET /kube/{kubeId}/ipRestrictions", undefined, ["home"], 'reply /0 must match format "ipBlock"'],
    ["GET /elsewhere", undefined, null, "no such route"],
  ])("the check catches %s with %j and %j", (route, body, reply, violation) => {
    expect(contractViolations([{ route, body, reply, status: 200 }])).toEqual([expect.stringContaining(violation)]);
  });
});

test.each([
  [{ region: "MARS1" }, '"MARS1" is not a region of the free plan'],
  [{ colour: "red" }, 'Unrecognized key: "colour"'],
  [{ version: "1.34.1" }, "version isn't formated"],
  [{ nodesSubnetId: "subnet" }, "needs privateNetworkId"],
  [{ plan: "standard", region: "EU-WEST-PAR" }, "The standard plan needs privateNetworkId"],
  [{ ...standardPlan, ipAllocationPolicy: { podsIpv4Cidr: "10.0.0.0/8" } }, "overlap"],
  [{ ...standardPlan, ipAllocationPolicy: { podsIpv4Cidr: "10.1.0.0/24" } }, "not a private /16"],
  [{ customization: { apiServer: { admissionPlugins: { disabled: ["NodeRestriction"] } } } }, "cannot be disabled"],
  [{ nodepool: { flavorName: "b9-9" } }, 'Flavor "b9-9" does not exist'],
  [{ nodepool: { flavorName: "b3-8", name: "Workers" } }, "only lowercase characters"],
  [{ nodepool: { flavorName: "b3-8", minNodes: 3, maxNodes: 2 } }, "is above maxNodes"],
  [{ nodepool: { flavorName: "b3-8", antiAffinity: true, desiredNodes: 6 } }, "at most 5 nodes"],
  [{ nodepool: { flavorName: "b3-8", attachFloatingIps: { enabled: true } } }, "Only the standard plan"],
  [{ ...standardPlan, nodepool: { flavorName: "b3-8" } }, "availabilityZones is mandatory"],
])("creating a cluster with %j is refused, and creates nothing", async (body, message) => {
  const before = await api.get("/kube");
  const { status, json } = await api.send("POST", "/kube", { region: "GRA11", ...body });
  expect([status, json.message]).toEqual([400, expect.stringContaining(message)]);
  expect(await api.get("/kube")).toEqual(before);
});

test("a reset needs a body, and an upgrade a later version", async () => {
  const cluster = await api.cluster();
  expect((await api.send("POST", `${cluster}/reset`)).json.message).toContain("[body]");
  await expect(api.emulator.request("POST", `${cluster}/update`, { strategy: "NEXT_MINOR" })).rejects.toThrow(
    "gave 400: 1.35 is the latest version",
  );
});

test("OVH's own provider finds the project, and no floating IPs on a pool that never had the setting", async () => {
  const { serviceName } = api.emulator;
  expect(await api.get("/cloud/project")).toEqual([serviceName]);
  expect(await api.get(`/cloud/project/${serviceName}`)).toMatchObject({ project_id: serviceName, status: "ok" });
  expect((await api.send("GET", "/cloud/project/other")).status).toBe(404);
  expect(await api.get(await api.pool(await api.cluster()))).not.toHaveProperty("attachFloatingIps");
});

test("calls are recorded in order, without those made from inside", async () => {
  const { id } = await api.emulator.createCluster();
  api.emulator.calls.length = 0;
  await api.send("PUT", `/kube/${id}`, { name: "new" });
  await api.emulator.request("GET", `/kube/${id}`);
  await api.send("GET", "/kube/gone");
  expect(api.emulator.calls).toMatchObject([
    {
      method: "PUT",
      path: `/kube/${id}`,
      route: "PUT /kube/{kubeId}",
      body: { name: "new" },
      status: 200,
      reply: null,
    },
    { route: "GET /kube/{kubeId}", status: 404, tookEffect: false, reply: { message: "Cluster gone does not exist" } },
  ]);
});

describe("without a control plane, a cluster's address", () => {
  const uid = async (kubeconfig: string) =>
    (await kubernetesRequest<any>(kubeconfig, "GET", "/api/v1/namespaces/kube-system")).body.metadata.uid;
  const statusAs = async (kubeconfig: string, user: object) =>
    (await kubernetesRequest(withUser(kubeconfig, user), "GET", "/api/v1/namespaces/kube-system")).status;

  test("has RSA certificates, and takes none of another cluster's, although they share keys", async () => {
    const [own, other] = [await api.kubeconfig(await api.cluster()), await api.kubeconfig(await api.cluster())];
    const { ca, client } = certificatesOf(own);
    expect([ca, client].map(({ publicKey }) => publicKey.asymmetricKeyType)).toEqual(["rsa", "rsa"]);
    expect([await statusAs(own, userOf(own)), await statusAs(own, userOf(other))]).toEqual([200, 401]);
    await expect(uid(own.replace(certificatesOf(own).server, certificatesOf(other).server))).rejects.toThrow(
      "certificate",
    );
  });

  test("takes only the current CA's certificates, and shows when contents were lost", async () => {
    const cluster = await api.cluster();
    const original = await api.kubeconfig(cluster);
    const firstUid = await uid(original);
    expect(await statusAs(original, {})).toBe(401);

    await api.ok("POST", `${cluster}/kubeconfig/reset`);
    const rotated = await api.kubeconfig(cluster);
    expect(certificatesOf(rotated).server).toBe(certificatesOf(original).server);
    await expect(uid(original)).rejects.toThrow("certificate signature failure");
    expect(await statusAs(rotated, userOf(original))).toBe(401);
    expect(await uid(rotated)).toBe(firstUid);

    await api.ok("POST", `${cluster}/reset`, {});
    expect(await uid(await api.kubeconfig(cluster))).not.toBe(firstUid);
  });

  test("can be stopped while the cluster stays READY", async () => {
    const { id, kubeconfig } = await api.emulator.createCluster();
    await api.emulator.stopApiServer(id);
    await expect(uid(kubeconfig)).rejects.toMatchObject({ code: "ECONNRESET" });
    expect(await api.status(`/kube/${id}`)).toBe("READY");
    await api.emulator.startApiServer(id);
    expect(await kubernetesRequest(kubeconfig, "GET", "/readyz")).toEqual({ status: 200, body: "ok" });
  });

  test("keeps working when the cluster is aged", async () => {
    const { id, kubeconfig } = await api.emulator.createCluster();
    const month = 30 * 24 * 3_600_000;
    api.emulator.ageCluster(id, month);
    const aged = await api.emulator.kubeconfig(id);
    const issuedAt = (text: string) => Date.parse(certificatesOf(text).ca.validFrom);
    expect(issuedAt(kubeconfig) - issuedAt(aged)).toBe(month);
    expect(await uid(aged)).toBe(await uid(kubeconfig));
  });
});
