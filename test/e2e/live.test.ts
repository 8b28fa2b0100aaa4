import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Behaviour, behaviourSwitches, Emulator, startEmulator } from "../../lib/emulator";
import { loadConfiguration } from "../../lib/ovh/configuration";
import { Findings } from "../../scripts/live/findings";
import { LiveRun } from "../../scripts/live/run";
import { start } from "../cli/kubecreds-process";

const NOT_SHOWN = [
  "oldestVersion",
  "oauthClientAuthentication",
  "timestampToleranceSeconds",
  "retryAfterHeader",
  "voidReply",
  "serviceAccountKeyAfterKubeconfigReset",
  "everyAccountCanBeReplaced",
  "podsComeBackAfterLockout",
  "restartEndsWatches",
  "logSubscriptionsAfterFullReset",
  "standardResetWithoutNetwork",
  "logSubscriptionListed",
];
const CALLS_PER_OPERATION = 5;
const MOST_OPERATIONS = 50;

async function withEmulator(behaviour: Partial<Behaviour>, body: (emulator: Emulator) => Promise<void>) {
  const emulator = await startEmulator({ controlPlanes: false, operationMs: 0, behaviour });
  await body(emulator).finally(() => emulator.stop());
}

/** Makes one more operation last for a number of calls, not for a time, so that a busy machine cannot hide its status. */
function paceNextOperation(emulator: Emulator) {
  const hold = emulator.holdOperation();
  void hold.started.then(async () => {
    const enough = emulator.calls.length + CALLS_PER_OPERATION;
    while (emulator.calls.length < enough) await sleep(10, undefined, { ref: false });
    hold.release();
  });
}

function liveRun(emulator: Emulator, signal = new AbortController().signal) {
  const configuration = loadConfiguration({}, { env: emulator.env, files: [] });
  const { serviceName } = emulator;
  return new LiveRun({
    configuration,
    serviceName,
    region: "GRA11",
    flavor: "b3-8",
    settleMs: 1500,
    signal,
    log() {},
  }).run();
}

function command(emulator: Emulator, ...args: string[]) {
  const script = ["--require", require.resolve("tsx/cjs"), path.join(__dirname, "../../scripts/live/main.ts")];
  return start(process.execPath, [...script, ...args], __dirname, { ...emulator.env, HOME: __dirname });
}

test.concurrent.each([0, 1, 2])("the report follows the switches, each at its value number %i or its last", (index) => {
  const choices = Object.entries(behaviourSwitches).map(([name, values]) => [name, values[index] ?? values.at(-1)]);
  return withEmulator(Object.fromEntries(choices), async (emulator) => {
    const { id: bystander } = await emulator.createCluster();
    for (let holds = 0; holds < MOST_OPERATIONS; holds++) paceNextOperation(emulator);
    const { findings, problems } = await liveRun(emulator);

    expect(problems).toEqual([]);
    const observed = Object.fromEntries(findings.map(({ name, observed }) => [name, observed]));
    const fixed = findings.filter(({ name }) => !(name in behaviourSwitches)).map(({ name }) => [name, true]);
    const unseen = NOT_SHOWN.map((name) => [name, null]);
    expect(observed).toEqual(Object.fromEntries([...choices, ...fixed, ...unseen]));
    expect(findings.find(({ name }) => name === "busyStatus")?.verdict).toBe(index === 0 ? "holds" : "differs");
    expect(await emulator.request("GET", "/kube")).toEqual([bystander]);
    expect(emulator.calls.filter((call) => call.path.includes(bystander))).toEqual([]);
  });
});

test("a value that the emulator cannot play is unforeseen", () => {
  const findings = new Findings();
  findings.note("busyStatus", 423);
  expect(findings.list().filter(({ verdict }) => verdict !== "not shown")).toEqual([
    { name: "busyStatus", assumed: 400, observed: 423, verdict: "unforeseen" },
  ]);
});

test("without its flag it states the cost and sends nothing", () =>
  withEmulator({}, async (emulator) => {
    expect(await command(emulator).finished).toEqual({
      code: 1,
      output: expect.stringMatching(/costs money.*--accept-cost/s),
    });
    expect(emulator.calls).toEqual([]);
  }));

test("Ctrl-C deletes the cluster, even one whose creation got no reply", () =>
  withEmulator({}, async (emulator) => {
    emulator.injectFault({ kind: "lostReply", route: "POST /kube" });
    const creation = emulator.holdOperation("POST /kube");
    const { child, printed, finished } = command(emulator, "--accept-cost");
    await creation.started;
    child.kill("SIGINT");
    await printed("Deleting cluster");
    await sleep(20);
    child.kill("SIGINT");
    creation.release();

    expect(await finished).toEqual({ code: 1, output: expect.stringMatching(/holds +deletedCluster.*Interrupted/s) });
    expect(await emulator.request("GET", "/kube")).toEqual([]);
  }));

test("a cluster that breaks ends the run, and one that cannot be deleted is named", () =>
  withEmulator({}, async (emulator) => {
    emulator.injectFault({ kind: "errorStatus", route: "POST /kube" });
    emulator.injectFault({ kind: "forbidden", route: "DELETE /kube/{kubeId}" });
    const { problems } = await liveRun(emulator);

    const [id] = await emulator.request<string[]>("GET", "/kube");
    expect(problems).toEqual([
      expect.stringContaining("status ERROR"),
      expect.stringContaining(`${id} MAY STILL BE BILLED`),
    ]);
  }));
