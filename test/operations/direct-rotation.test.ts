import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { Emulator, startEmulator } from "../../lib/emulator";
import { audit, rotate, RotateOptions } from "../../lib/operations";
import { ROTATION } from "../support/cloud";

let emulator: Emulator;
let folder: string;
let id: string;
let seen: number;
let count = 0;
const savedEnvironment = { ...process.env };

const ticketFile = () => path.join(folder, `${id}.json`);
const rotations = () => emulator.calls.slice(seen).filter(({ route }) => route === ROTATION).length;
const run = (options: Partial<RotateOptions> = {}) =>
  rotate({ ovhCluster: id, ticketFolder: folder, directory: folder, approve: async () => true, ...options });

/** Stops a run once OVH is at work, which leaves the ticket as a kill would. */
async function interrupt() {
  const [hold, stop] = [emulator.holdOperation(ROTATION), new AbortController()];
  const running = run({ signal: stop.signal });
  await hold.started;
  stop.abort();
  await expect(running).rejects.toMatchObject({ code: "reset-unfinished" });
  return hold;
}

beforeAll(async () => {
  emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "direct-rotation-"));
  Object.assign(process.env, emulator.env, { OVHKUBE_SETTLE_TIME: "1s" });
});
beforeEach(async () => {
  emulator.clearFaults();
  ({ id } = await emulator.createCluster({ name: `cluster-${++count}` }));
  seen = emulator.calls.length;
});
afterAll(async () => {
  process.env = savedEnvironment;
  await emulator.stop();
  fs.rmSync(folder, { recursive: true });
});

test("a name is found in any project of the account, and the rotation leaves no ticket", async () => {
  delete process.env.OVH_CLOUD_PROJECT_SERVICE;
  const { status, targets } = await run({ ovhCluster: `cluster-${count}` }).finally(() =>
    Object.assign(process.env, emulator.env),
  );
  expect({ status, id: targets[0].cluster?.id, sent: rotations() }).toEqual({ status: "done", id, sent: 1 });
  expect(targets[0].caFingerprintAfter).not.toBe(targets[0].caFingerprintBefore);
  expect(fs.existsSync(ticketFile())).toBe(false);
});

test("an unknown or ambiguous name lists the clusters", async () => {
  await expect(run({ ovhCluster: "nope" })).rejects.toThrow(new RegExp(`No cluster has.*"nope"[^]*${id}`));
  const twin = await emulator.createCluster({ name: `cluster-${count}` });
  await expect(run({ ovhCluster: `cluster-${count}` })).rejects.toThrow(new RegExp(`2 clusters[^]*${twin.id}`));
  expect(rotations()).toBe(0);
});

test("a dry run, a no and a young CA send nothing", async () => {
  expect((await run({ dryRun: true })).status).toBe("planned");
  await expect(run({ approve: async () => false })).rejects.toMatchObject({ code: "declined" });
  expect((await run({ olderThan: 3_600_000 })).targets[0].result).toBe("skipped");
  expect(rotations()).toBe(0);
});

test.each([
  ["lostReply", 1],
  ["dropConnection", 2],
] as const)("after %s, it takes %i call(s) to rotate once", async (kind, calls) => {
  emulator.injectFault({ kind, route: ROTATION });
  const { targets } = await run();
  expect(rotations()).toBe(calls);
  expect(targets[0].caFingerprintAfter).not.toBe(targets[0].caFingerprintBefore);
});

test("nothing is sent if the ticket cannot be written", async () => {
  fs.writeFileSync(path.join(folder, "a-file"), "");
  await expect(run({ ticketFolder: path.join(folder, "a-file", "below") })).rejects.toThrow("cannot be written");
  expect(rotations()).toBe(0);
});

test("a call that OVH refuses leaves no ticket", async () => {
  emulator.injectFault({ kind: "forbidden", route: ROTATION, times: Infinity });
  await expect(run()).rejects.toMatchObject({ code: "reset-not-carried-out" });
  expect(fs.existsSync(ticketFile())).toBe(false);
});

test("a second run finishes the first one's rotation, and puts back lost access settings", async () => {
  const [ips, oidc] = [["127.0.0.1/32"], { issuerUrl: "https://issuer.example", clientId: "kubectl" }];
  await emulator.request("PUT", `/kube/${id}/ipRestrictions`, { ips });
  await emulator.request("POST", `/kube/${id}/openIdConnect`, oidc);
  await emulator.settled();
  (await interrupt()).release();
  await emulator.settled();
  await emulator.request("PUT", `/kube/${id}/ipRestrictions`, { ips: [] });
  await emulator.request("DELETE", `/kube/${id}/openIdConnect`);
  await emulator.settled();

  const { summaries, targets } = await run();
  expect({ sendsReset: summaries[0].sendsReset, sent: rotations() }).toEqual({ sendsReset: false, sent: 1 });
  expect(targets[0].caFingerprintAfter).not.toBe(targets[0].caFingerprintBefore);
  expect(await emulator.request("GET", `/kube/${id}/ipRestrictions`)).toEqual(ips);
  expect(await emulator.request("GET", `/kube/${id}/openIdConnect`)).toMatchObject(oidc);

  await run();
  expect(rotations()).toBe(2);
});

test("a run that is killed during the proof is finished by the next, with no second rotation", async () => {
  let leftByKill = "";
  const onProgress: RotateOptions["onProgress"] = (event) => {
    if (event.type === "step" && event.message.startsWith("Presenting"))
      leftByKill = fs.readFileSync(ticketFile(), "utf8");
  };
  await run({ onProgress });
  fs.writeFileSync(ticketFile(), leftByKill);
  expect((await run()).summaries[0].sendsReset).toBe(false);
  expect({ sent: rotations(), hasTicket: fs.existsSync(ticketFile()) }).toEqual({ sent: 1, hasTicket: false });
});

test("a ticket that is over a day old does not stand in for a new rotation", async () => {
  (await interrupt()).release();
  await emulator.settled();
  const stored = JSON.parse(fs.readFileSync(ticketFile(), "utf8"));
  fs.writeFileSync(ticketFile(), JSON.stringify({ ...stored, sentAt: new Date(Date.now() - 25 * 3_600_000) }));
  await run();
  expect(rotations()).toBe(2);
});

test("a ticket whose call never arrived is sent by the next run", async () => {
  const stop = new AbortController();
  emulator.injectFault({ kind: "dropConnection", route: ROTATION });
  const timer = setInterval(() => rotations() > 0 && stop.abort(), 10);
  await expect(run({ signal: stop.signal })).rejects.toMatchObject({ code: "reset-unfinished" });
  clearInterval(timer);
  const { targets } = await run();
  expect(rotations()).toBe(2);
  expect(targets[0].caFingerprintAfter).not.toBe(targets[0].caFingerprintBefore);
});

test("a damaged ticket, or a cluster in error, stops the run", async () => {
  fs.writeFileSync(ticketFile(), "{}");
  await expect(run()).rejects.toThrow("cannot be read as the ticket");
  fs.rmSync(ticketFile());
  emulator.setClusterStatus(id, "ERROR");
  await expect(run({ dryRun: true })).rejects.toMatchObject({ code: "would-not-fire" });
  expect(rotations()).toBe(0);
});

test.each([
  [{ rootModule: "." }, "--terraform cannot be used with --cluster"],
  [{ targets: ["other"] }, "Another name cannot be used with --cluster"],
  [{ all: true }, "--all cannot be used"],
  [{ ovhCluster: "" }, "--cluster is empty"],
  [{ ovhCluster: undefined, profile: "a" }, "--profile is for use with --cluster"],
  [{ ovhCluster: undefined, rootModule: ".", allStacks: true }, "--all-stacks is for a cdktf project"],
  [{ ovhCluster: undefined, rootModule: "nowhere" }, '"nowhere" is not a folder'],
  [{ ovhCluster: undefined, rootModule: "." }, "has no .tf file"],
])("%j is refused", (options, message) => expect(run(options)).rejects.toThrow(message));

test("the audit refuses a kubeconfig beside --cluster", () =>
  expect(audit({ ovhCluster: id, kubeconfig: "admin.yaml" })).rejects.toThrow("--kubeconfig cannot be used"));
