import { startEmulator, type Fault } from "../../lib/emulator";
import { certificatesOf, Harness, idOf, subscription, useEmulator } from "./harness";

const api = useEmulator();
const rotation = "POST /kube/{kubeId}/kubeconfig/reset";
const caOf = async (cluster: string) => certificatesOf(await api.kubeconfig(cluster)).ca.fingerprint256;

test.each<[Fault, number, boolean]>([
  [{ kind: "serverError" }, 500, false],
  [{ kind: "serverError", status: 503, afterEffect: true }, 503, true],
  [{ kind: "rateLimit" }, 429, false],
  [{ kind: "htmlError" }, 502, false],
  [{ kind: "busy" }, 400, false],
  [{ kind: "forbidden" }, 403, false],
  [{ kind: "expiredToken" }, 401, false],
  [{ kind: "dropConnection" }, 0, false],
  [{ kind: "lostReply" }, 0, true],
])("%j answers %i, and the record says whether the call took effect", async (fault, status, tookEffect) => {
  const cluster = await api.cluster();
  const before = await caOf(cluster);
  api.emulator.injectFault({ ...fault, route: rotation });
  const reply = await api.send("POST", `${cluster}/kubeconfig/reset`).catch(() => ({ status: 0, text: "" }));
  expect(reply.status).toBe(status);
  expect(reply.text.startsWith("<html>")).toBe(fault.kind === "htmlError");
  expect(api.emulator.calls.at(-1)).toMatchObject({ status, tookEffect, fault: fault.kind });
  await api.emulator.settled();
  expect((await caOf(cluster)) !== before).toBe(tookEffect);
});

test("a fault strikes only its route, after `skip` calls and for `times` calls", async () => {
  api.emulator.injectFault({ kind: "rateLimit", route: "GET /kube", skip: 1, times: 2 });
  const statuses = [];
  for (const path of ["/kube", "/auth/details", "/kube", "/kube", "/kube"]) {
    await api.emulator.request("GET", "/kube");
    statuses.push((await api.send("GET", path)).status);
  }
  expect(statuses).toEqual([200, 200, 429, 429, 200]);
});

test("a new pool is briefly not found, while its cluster is", async () => {
  const cluster = await api.cluster();
  api.emulator.injectFault({ kind: "notFoundAfterCreate", route: "POST /kube/{kubeId}/nodepool" });
  const pool = await api.pool(cluster);
  const statuses = [];
  for (const path of [cluster, pool, pool, pool]) statuses.push((await api.send("GET", path)).status);
  expect(statuses).toEqual([200, 404, 404, 200]);
});

test("a late operation changes nothing at first, and stopping does not wait for it", async () => {
  const emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  const late = Object.assign(new Harness(), { emulator });
  const { id, kubeconfig } = await emulator.createCluster();
  emulator.injectFault({ kind: "lateStatus", route: rotation, delayMs: 3_600_000 });
  await late.send("POST", `/kube/${id}/kubeconfig/reset`);
  const seen = [await late.status(`/kube/${id}`), certificatesOf(await emulator.kubeconfig(id)).ca.fingerprint256];
  await emulator.stop();
  expect(seen).toEqual(["READY", certificatesOf(kubeconfig).ca.fingerprint256]);
});

test("an operation can run without ever leaving READY", async () => {
  const cluster = await api.cluster();
  const before = await caOf(cluster);
  api.emulator.injectFault({ kind: "neverStatus", route: rotation });
  expect(await api.during("POST", `${cluster}/kubeconfig/reset`, undefined, () => api.status(cluster))).toBe("READY");
  expect(await caOf(cluster)).not.toBe(before);
});

test("an error status bars a kubeconfig reset, and lasts until faults are cleared or a full reset", async () => {
  api.emulator.injectFault({ kind: "errorStatus", route: "POST /kube", endStatus: "USER_QUOTA_ERROR", times: 2 });
  const [repaired, cleared] = [await api.cluster(), await api.cluster()];
  expect((await api.send("POST", `${repaired}/kubeconfig/reset`)).status).toBe(400);
  await api.ok("POST", `${repaired}/reset`, {});
  expect([await api.status(repaired), await api.status(cleared)]).toEqual(["READY", "USER_QUOTA_ERROR"]);
  api.emulator.clearFaults();
  expect(await api.status(cleared)).toBe("READY");
});

test("a failed log operation says so, and a failed deletion leaves the cluster", async () => {
  const cluster = await api.cluster();
  api.emulator.injectFault({ kind: "errorStatus", times: Infinity });
  const { serviceName, operationId } = await api.ok("POST", `${cluster}/log/subscription`, subscription);
  expect((await api.get(`/dbaas/logs/${serviceName}/operation/${operationId}`)).state).toBe("FAILURE");
  await api.ok("DELETE", cluster);
  expect(await api.status(cluster)).toBe("ERROR");
});

test("a hold waits for its own route, and a deletion accepted meanwhile follows it", async () => {
  const hold = api.emulator.holdOperation(rotation);
  const cluster = await api.cluster();
  await api.send("POST", `${cluster}/kubeconfig/reset`);
  await hold.started;
  expect(api.emulator.operations.at(-1)).toEqual({ route: rotation, id: idOf(cluster), startedAt: expect.any(Number) });
  await api.send("DELETE", cluster);
  expect(await api.status(cluster)).toBe("DELETING");
  hold.release();
  await api.emulator.settled();
  expect((await api.send("GET", cluster)).status).toBe(404);
});

test("a mistyped fault, route, switch or duration is refused by name", () => {
  const { emulator } = api;
  expect(() => emulator.injectFault({ kind: "fire" as any })).toThrow(/\[kind\].*serverError/);
  expect(() => emulator.injectFault({ kind: "busy", times: 0 })).toThrow("[times]");
  expect(() => emulator.injectFault({ kind: "busy", route: "POST /reset" })).toThrow('Unknown route "POST /reset"');
  expect(() => emulator.holdOperation("reset")).toThrow('Unknown route "reset"');
  expect(() => emulator.setBehaviour({ busy: 1 } as any)).toThrow('Unknown switch "busy"');
  expect(() => emulator.setBehaviour({ busyStatus: 1 as any })).toThrow("Choose from [400,409,422]");
  expect(() => (emulator.operationMs = -1)).toThrow("operationMs must be a number from 0");
});

test("faults, switches and calls are reachable over HTTP, with the access token", async () => {
  const control = (method: string, path: string, body?: object, token = api.emulator.env.OVH_ACCESS_TOKEN) =>
    fetch(`${api.emulator.origin}/emulator/${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
    });
  expect((await control("POST", "faults", { kind: "busy" }, "other")).status).toBe(401);
  expect(await (await control("POST", "faults", { kind: "fire" })).text()).toContain("[kind]");
  await control("PATCH", "behaviour", { busyStatus: 422 });
  await control("POST", "faults", { kind: "busy", route: "GET /kube", times: null });
  expect([(await api.send("GET", "/kube")).status, (await api.send("GET", "/kube")).status]).toEqual([422, 422]);
  await control("DELETE", "faults");
  await api.get("/kube");
  const calls = (await (await control("GET", "calls")).json()) as object[];
  expect(calls.slice(-2)).toMatchObject([{ status: 422, fault: "busy" }, { status: 200 }]);
  expect((await control("GET", "settled")).status).toBe(204);
});
