import { behaviourSwitches, type Behaviour } from "../../lib/emulator";
import { contractViolations } from "../support/contract";
import { testWithReference } from "../support/reference";
import { certificatesOf, oidc, standardPlan, subscription, useEmulator } from "./harness";

const api = useEmulator();
const rotate = "kubeconfig/reset";
const ips = ["192.0.2.0/24"];

const statusOf = async (method: string, path: string, body?: object) => (await api.send(method, path, body)).status;
const created = async (body: object) => api.get(await api.cluster(body));
const caOf = async (cluster: string) => certificatesOf(await api.kubeconfig(cluster)).ca.fingerprint256;
const newPool = (cluster: string, body: object = {}) =>
  statusOf("POST", `${cluster}/nodepool`, { flavorName: "b3-8", ...body });
const statusDuring = (action: string, body?: object) => (cluster: string) =>
  api.during("POST", `${cluster}/${action}`, body, () => api.status(cluster));

/** Whether what `read` sees outlives a reset. */
async function survives(cluster: string, action: string, read: () => Promise<unknown>, body: object = {}) {
  const before = JSON.stringify(await read());
  await api.ok("POST", `${cluster}/${action}`, action === rotate ? undefined : body);
  return JSON.stringify(await read()) === before;
}

const keepsPart = (action: string, part: string, body: object) => async (cluster: string) => {
  await api.ok("POST", `${cluster}/${part}`, body);
  return survives(cluster, action, () => api.get(`${cluster}/${part}`));
};
const keepsField = (field: string) => async () => {
  const cluster = await api.cluster({ kubeProxyMode: "ipvs" });
  return survives(cluster, "reset", async () => (await api.get(cluster))[field]);
};

type Probe = [observe: (cluster: string) => Promise<unknown>, expected?: unknown[]];

/** What each switch changes: one observation per value, which is the value itself where none is given. */
const probes: Record<Exclude<keyof Behaviour, "serviceAccountKeyAfterKubeconfigReset">, Probe> = {
  oauthClientAuthentication: [
    async () => {
      const { clientId: client_id, clientSecret: client_secret } = api.emulator.credentials;
      const body = new URLSearchParams({ grant_type: "client_credentials", scope: "all", client_id, client_secret });
      return (await fetch(`${api.emulator.origin}/auth/oauth2/token`, { method: "POST", body })).status;
    },
    [200, 401],
  ],
  timestampToleranceSeconds: [
    async () => {
      const { applicationKey, consumerKey } = api.emulator.credentials;
      const time = String((await api.get("/auth/time")) - 60);
      const headers = { "X-Ovh-Application": applicationKey, "X-Ovh-Consumer": consumerKey, "X-Ovh-Timestamp": time };
      return (await api.send("GET", "/kube", undefined, headers)).json.errorCode;
    },
    ["INVALID_SIGNATURE", "QUERY_TIME_OUT"],
  ],
  badTokenStatus: [async () => (await api.send("GET", "/kube", undefined, { Authorization: "Bearer old" })).status],
  badInputStatus: [() => statusOf("POST", "/kube", { region: "MARS1" })],
  unknownProjectStatus: [() => statusOf("GET", "/cloud/project/other/kube")],
  busyStatus: [(c) => api.during("POST", `${c}/reset`, {}, () => statusOf("POST", `${c}/${rotate}`))],
  retryAfterHeader: [
    async () => {
      api.emulator.injectFault({ kind: "rateLimit" });
      return (await api.send("GET", "/kube")).headers.has("retry-after");
    },
  ],
  errorShape: [async () => Object.keys((await api.send("GET", "/kube/gone")).json)[0]],
  voidReply: [async (c) => (await api.send("PUT", c, {})).text, ["null", ""]],
  statusChange: [
    async (c) => {
      const hold = api.emulator.holdOperation();
      // From inside, no timer can fire between the two calls.
      await api.emulator.request("POST", `${c}/${rotate}`);
      const { status } = await api.emulator.request<any>("GET", c);
      hold.release();
      return status;
    },
    ["REDEPLOYING", "READY"],
  ],
  creationStatus: [async () => (await api.ok("POST", "/kube", { region: "GRA11" })).status],
  changeStatus: [statusDuring("openIdConnect", oidc)],
  deletedCluster: [
    async (c) => {
      await api.ok("DELETE", c);
      const { status, json } = await api.send("GET", c);
      return json.status ?? status;
    },
    [404, "DELETED"],
  ],
  clusterNames: [(c) => statusOf("PUT", c, { name: "my cluster" }), [200, 400]],
  createdKubeProxyMode: [
    async () => (await created({ kubeProxyMode: "iptables" })).kubeProxyMode,
    ["iptables", "ipvs"],
  ],
  versionSuffix: [async (c) => (await api.get(c)).version, ["1.35.1", "1.35.1-2"]],
  noUpgradeVersions: [async (c) => (await api.get(c)).nextUpgradeVersions, [[], null]],
  nextMinorUnderNeverUpdate: [
    async () => {
      const cluster = await api.cluster({ version: "1.33", updatePolicy: "NEVER_UPDATE" });
      return statusOf("POST", `${cluster}/update`, { strategy: "NEXT_MINOR" });
    },
    [409, 200],
  ],
  oldestVersion: [
    async (c) => [
      await statusOf("POST", "/kube", { region: "GRA11", version: "1.31" }),
      await statusOf("POST", `${c}/reset`, { version: "1.31" }),
      (await api.get("/cloud.json")).models["cloud.kube.VersionEnum"].enum[0],
    ],
    [
      [200, 200, "1.31"],
      [400, 400, "1.32"],
    ],
  ],
  customizationUpdate: [
    async (c) => {
      await api.ok("PUT", `${c}/customization`, { cilium: { clusterId: 1 } });
      await api.ok("PUT", `${c}/customization`, { kubeProxy: {} });
      return "cilium" in (await api.get(`${c}/customization`));
    },
    [true, false],
  ],
  unsetKubeProxy: [async (c) => (await api.get(c)).customization.kubeProxy, [{ iptables: {}, ipvs: {} }, null]],
  zeroDuration: [
    async () => {
      const { customization } = await created({ customization: { kubeProxy: { ipvs: { tcpTimeout: "PT0S" } } } });
      return customization.kubeProxy.ipvs.tcpTimeout;
    },
  ],
  wholeMinutes: [
    async () => {
      const { customization } = await created({ customization: { kubeProxy: { ipvs: { tcpTimeout: "PT120S" } } } });
      return customization.kubeProxy.ipvs.tcpTimeout;
    },
    ["PT120S", "PT2M"],
  ],
  clientCertificate: [async (c) => (await api.kubeconfig(c)) === (await api.kubeconfig(c)), [false, true]],
  kubeconfigWhileInstalling: [
    () => api.during("POST", "/kube", { region: "GRA11" }, ({ id }) => statusOf("POST", `/kube/${id}/kubeconfig`)),
    [400, 200],
  ],
  kubeconfigDuringReset: [
    async (c) => {
      const oldCa = await caOf(c);
      const { json } = await api.during("POST", `${c}/${rotate}`, undefined, () => api.send("POST", `${c}/kubeconfig`));
      const names = { [oldCa]: "oldCa", [await caOf(c)]: "newCa" };
      return json.content ? names[certificatesOf(json.content).ca.fingerprint256] : "error";
    },
  ],
  kubeconfigResetStatus: [statusDuring(rotate)],
  readyBeforeNodes: [
    async (c) => {
      const pool = await api.pool(c);
      await api.ok("POST", `${c}/${rotate}`);
      expect(await api.get(pool)).toMatchObject({ status: "READY", availableNodes: 1 });
      return pool.endsWith(api.emulator.operations.at(-1)!.id);
    },
  ],
  accessAfterKubeconfigReset: [keepsPart(rotate, "ipRestrictions", { ips }), [true, false]],
  fullResetStatus: [statusDuring("reset", {})],
  caAfterFullReset: [(c) => survives(c, "reset", () => caOf(c)), [false, true]],
  urlAfterFullReset: [keepsField("url"), [true, false]],
  nameAfterFullReset: [keepsField("name"), [true, false]],
  settingsAfterFullReset: [keepsField("kubeProxyMode"), [false, true]],
  oidcAfterFullReset: [keepsPart("reset", "openIdConnect", oidc), [false, true]],
  logSubscriptionsAfterFullReset: [keepsPart("reset", "log/subscription", subscription), [false, true]],
  standardResetWithoutNetwork: [
    async () => statusOf("POST", `${await api.cluster(standardPlan)}/reset`, {}),
    [400, 200],
  ],
  poolsAfterDelete: [
    async (c) => {
      await api.pool(c);
      await api.ok("POST", `${c}/reset`, {});
      return (await api.get(`${c}/nodepool`)).map((pool: any) => pool.currentNodes);
    },
    [[], [0]],
  ],
  poolIdsAfterReinstall: [
    async (c) => {
      const pool = await api.pool(c);
      return survives(c, "reset", () => statusOf("GET", pool), { workerNodesPolicy: "reinstall" });
    },
    [true, false],
  ],
  poolWritesWhileBusy: [(c) => api.during("POST", `${c}/restart`, {}, () => newPool(c)), [200, 400]],
  busyPoolRefuses: [
    async (c) => {
      const pool = await api.pool(c);
      const writes = async () => [await statusOf("PUT", pool, { maxNodes: 5 }), await statusOf("DELETE", pool)];
      return api.during("PUT", pool, { desiredNodes: 2 }, writes);
    },
    [
      [200, 400],
      [400, 400],
      [200, 200],
    ],
  ],
  duplicatePoolNames: [(c) => api.pool(c).then(() => newPool(c, { name: "workers" })), [400, 200]],
  poolNameLeadingDigit: [(c) => newPool(c, { name: "1st" }), [200, 400]],
  desiredNodesOutOfBounds: [(c) => newPool(c, { desiredNodes: 3, maxNodes: 2 }), [400, 200]],
  omittedDesiredNodes: [
    async (c) => {
      const pool = await api.pool(c, { desiredNodes: 3 });
      await api.ok("PUT", pool, { maxNodes: 5 });
      return (await api.get(pool)).currentNodes;
    },
    [3, 1],
  ],
  missingOidc: [
    async (c) => {
      const { status, json } = await api.send("GET", `${c}/openIdConnect`);
      return status === 200 ? json : status;
    },
    [{ clientId: "", issuerUrl: "" }, null, 404],
  ],
  oidcUpdate: [
    async (c) => {
      await api.ok("POST", `${c}/openIdConnect`, { ...oidc, groupsPrefix: "sso:" });
      await api.ok("PUT", `${c}/openIdConnect`, oidc);
      return (await api.get(`${c}/openIdConnect`)).groupsPrefix;
    },
    [null, "sso:"],
  ],
  ipRestrictionChange: [
    async (c) => {
      const hold = api.emulator.holdOperation();
      await api.send("PUT", `${c}/ipRestrictions`, { ips });
      return api.status(c).finally(hold.release);
    },
    ["READY", "REDEPLOYING"],
  ],
  bareAddress: [(c) => api.ok("PUT", `${c}/ipRestrictions`, { ips: ["192.0.2.1"] }), [["192.0.2.1/32"], ["192.0.2.1"]]],
  logSubscriptionListed: [
    (c) =>
      api.during("POST", `${c}/log/subscription`, subscription, async () => (await api.get(c)).auditLogsSubscribed),
    [true, false],
  ],
};

test.each(Object.entries(probes))("%s plays each of its values", async (name, [observe, expected]) => {
  const values = behaviourSwitches[name as keyof Behaviour];
  const seen = [];
  for (const value of values) {
    const cluster = await api.cluster();
    api.emulator.setBehaviour({ [name]: value });
    seen.push(await observe(cluster));
    await api.emulator.settled();
  }
  expect(seen).toEqual(expected ?? values);
});

test("every switch is probed here, or against a real control plane", () => {
  const probed = [...Object.keys(probes), "serviceAccountKeyAfterKubeconfigReset"];
  expect(probed.sort()).toEqual(Object.keys(behaviourSwitches).sort());
});

testWithReference("replies conform to OVH's schema under every value", async () => {
  for (const [name, values] of Object.entries(behaviourSwitches)) {
    if (name === "statusChange") continue;
    api.emulator.setBehaviour({ [name]: values.at(-1) });
  }
  const cluster = await api.cluster({ nodepool: { flavorName: "b3-8" } });
  for (const part of ["", "/customization", "/nodepool", "/node"]) await api.get(cluster + part);
  expect(contractViolations(api.emulator.calls)).toEqual([]);
});
