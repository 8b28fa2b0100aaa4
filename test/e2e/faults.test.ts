import { Emulator, Fault, startEmulator } from "../../lib/emulator";
import { ROTATION, WIPE } from "../support/cloud";
import { Deployment } from "../support/deployment";
import { inFullRun } from "../support/full";
import { expectEditedCluster, synthFullCluster, timesDone } from "../support/full-cluster";

const under = (method: string, ...paths: string[]) => paths.map((path) => `${method} /kube/{kubeId}${path}`);
const CREATIONS = ["POST /kube", ...under("POST", "/nodepool", "/openIdConnect", "/log/subscription")];
const EDITS = [
  ...under(
    "PUT",
    "",
    "/updatePolicy",
    "/customization",
    "/privateNetworkConfiguration",
    "/updateLoadBalancersSubnetId",
  ),
  ...under("PUT", "/nodepool/{nodePoolId}", "/openIdConnect", "/ipRestrictions"),
  ...under("POST", "/update"),
];
const DELETIONS = under("DELETE", "", "/nodepool/{nodePoolId}", "/openIdConnect", "/log/subscription/{subscriptionId}");

const LOST_REPLY: Fault = { kind: "lostReply" };
const apiFaults: [string, Fault][] = [
  ["a brief 404 after creation", { kind: "notFoundAfterCreate" }],
  ["an error status", { kind: "errorStatus" }],
  ["a 500", { kind: "serverError" }],
  ["a 500 after the call took effect", { kind: "serverError", afterEffect: true }],
  ["a 429", { kind: "rateLimit" }],
  ["an HTML error page", { kind: "htmlError" }],
  ["a dropped connection", { kind: "dropConnection" }],
  ["a busy refusal", { kind: "busy" }],
  ["a late status", { kind: "lateStatus", delayMs: 300 }],
  ["a status that is never seen", { kind: "neverStatus" }],
];
// test/ovh tries these two without Terraform.
const authenticationFaults: [string, Fault][] = [
  ["an expired token", { kind: "expiredToken" }],
  ["clock drift", { kind: "clockDrift" }],
];

const WRITES = [...CREATIONS, ...EDITS, ROTATION, WIPE, ...DELETIONS];
type FaultOn = (route: string) => Fault;
const cases: [string, FaultOn][] = [
  ["a lost reply", () => LOST_REPLY],
  ["one fault after another", (route) => apiFaults[WRITES.indexOf(route) % apiFaults.length][1]],
  ...inFullRun(...apiFaults, ...authenticationFaults).map(([name, fault]): [string, FaultOn] => [name, () => fault]),
];

function environment({ env, credentials }: Emulator, { kind }: Fault) {
  const { OVH_ACCESS_TOKEN, ...common } = env;
  const keys = {
    OVH_APPLICATION_KEY: credentials.applicationKey,
    OVH_APPLICATION_SECRET: credentials.applicationSecret,
    OVH_CONSUMER_KEY: credentials.consumerKey,
  };
  const oauth = { OVH_CLIENT_ID: credentials.clientId, OVH_CLIENT_SECRET: credentials.clientSecret };
  const chosen = kind === "clockDrift" ? keys : kind === "expiredToken" ? oauth : { OVH_ACCESS_TOKEN };
  return { ...common, ...chosen, OVHKUBE_SETTLE_TIME: "2s" };
}

/** Strikes each route once. A run may fail only if a fault struck in it, so the first run without one converges. */
async function runThrough(
  emulator: Emulator,
  deployment: Deployment,
  command: string,
  fault: FaultOn,
  routes: string[],
) {
  let waiting = routes;
  for (;;) {
    const seen = emulator.calls.length;
    for (const route of waiting) emulator.injectFault({ ...fault(route), route });
    const { code, output } = await deployment.attempt(command, "-auto-approve");
    await emulator.settled();
    emulator.clearFaults();

    const struck = emulator.calls.slice(seen).flatMap((call) => (call.fault ? call.route : []));
    waiting = waiting.filter((route) => !struck.includes(route));
    if (code === 0) return expect(waiting).toEqual([]);
    if (struck.length === 0) throw new Error(`A run with no fault failed:\n${output}`);
    expect(output).not.toMatch(/inconsistent|invalid (plan|result)|Cannot read properties/);
  }
}

test.concurrent.each(cases)("%s on each write leaves nothing doubled, lost or undone", async (_name, fault) => {
  const emulator = await startEmulator({ controlPlanes: false });
  const deployment = await Deployment.create("terraform", environment(emulator, fault(WIPE)));
  try {
    await runThrough(emulator, synthFullCluster(deployment), "apply", fault, CREATIONS);
    await runThrough(emulator, synthFullCluster(deployment, { edited: true, rotation: "1" }), "apply", fault, [
      ...EDITS,
      ROTATION,
    ]);
    expect(CREATIONS.map((route) => timesDone(emulator, route))).toEqual([1, 2, 1, 1]);

    synthFullCluster(deployment, { edited: true, rotation: "1", wipe: "1", workerNodesPolicy: "delete" });
    await runThrough(emulator, deployment, "apply", fault, [WIPE, ...CREATIONS.slice(1)]);
    expect([ROTATION, WIPE, "POST /kube/{kubeId}/update"].map((route) => timesDone(emulator, route))).toEqual([
      1, 1, 2,
    ]);
    await expectEditedCluster(emulator, deployment);
    expect(await deployment.plannedChanges()).toEqual([]);

    await runThrough(emulator, deployment, "destroy", fault, DELETIONS);
    expect(await emulator.request("GET", "/kube")).toEqual([]);
  } finally {
    await emulator.stop();
    deployment.remove();
  }
});
