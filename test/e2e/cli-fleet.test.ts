import * as fs from "node:fs";
import * as path from "node:path";
import { Cluster, OvhKubeProvider } from "../../lib";
import { ROTATION, useCloud } from "../support/cloud";
import { Guide, runSample, Terminal } from "../support/guide";
import { failure, success, useKubecreds } from "./cli-runner";

const DAY_MS = 86_400_000;
const cloud = useCloud("terraform", { controlPlanes: false });
const kubecreds = useKubecreds(cloud);
const guide = new Guide("docs/guides/rotate-a-fleet.md");

function synth(sample: string) {
  return cloud.deployment.synth((stack) => {
    new OvhKubeProvider(stack, "ovh");
    // Not in the order of their rotations.
    const [prod, staging] = ["prod", "staging"].map((name) => new Cluster(stack, name, { region: "GRA11" }));
    runSample(sample, { stack, staging, prod });
  });
}

const idOf = (name: string): string => cloud.deployment.attributes(`ovhkube_cluster.${name}`).id;
const age = (...names: string[]) => names.forEach((name) => cloud.emulator.ageCluster(idOf(name), 101 * DAY_MS));
/** The clusters to which a rotation was sent, in order. */
const rotated = () =>
  cloud
    .calls()
    .filter(({ route }) => route === ROTATION)
    .map((call) => (call.path.includes(idOf("prod")) ? "prod" : "staging"));

beforeAll(() => synth(guide.block("Declare the order", "ts")).apply());

test("several clusters are approved with one answer, and rotated in the order given", async () => {
  const run = await kubecreds.answer("yes", "rotate", "prod", "staging");

  expect(run).toEqual(success(/2 clusters, one at a time.*\nprod +main\/rotate-prod +done\nstaging +\S+ +done\n$/s));
  expect(run.output.match(/to go on: /g)).toHaveLength(1);
  expect(rotated()).toEqual(["prod", "staging"]);
});

test("the guide, followed to the letter", async () => {
  const { root, env, program } = cloud.deployment;
  // The samples run in this process, so the app has nothing left to do.
  const project = { language: "typescript", app: "true", projectId: "test", sendCrashReports: "false" };
  fs.writeFileSync(path.join(root, "cdktf.json"), JSON.stringify(project));
  const terminal = new Terminal(root, env, { terraform: program });
  const [rotate, monitor] = [0, 1].map((index) => guide.block("Schedule the command", "sh", index));

  expect(await terminal.run(guide.block("Declare the order"))).toMatch(/\nstaging .* planned\nprod .* planned\n/);
  expect(rotated()).toEqual([]);

  age("staging", "prod");
  expect(await terminal.attempt(monitor)).toMatchObject({ code: 3 });
  cloud.emulator.injectFault({ kind: "forbidden", route: ROTATION });
  expect(await terminal.attempt(rotate)).toEqual(failure(/\nstaging .* failed.*\nprod .* not reached\n/));
  expect(kubecreds.report()).toMatchObject({
    exitStatus: 1,
    targets: [{ result: "failed" }, { result: "not reached" }],
  });

  // The job is cancelled in the middle of the second cluster, and OVH finishes that by itself.
  cloud.forgetCalls();
  expect(await kubecreds.run("rotate", "staging", "--yes")).toEqual(success(/refused +admin certificate/));
  const hold = cloud.emulator.holdOperation(ROTATION);
  const job = kubecreds.begin(...rotate.trim().split(" ").slice(2), "--skip-synth");
  await hold.started;
  job.child.kill("SIGTERM");
  expect(await job.finished).toEqual(failure(/\nstaging .* skipped.*\nprod .* failed.*is unfinished/s));
  hold.release();
  await cloud.emulator.settled();
  expect(await terminal.run(rotate)).toMatch(/sends no other.*\nstaging .* skipped.*\nprod .* done/s);
  expect(rotated()).toEqual(["staging", "prod"]);
  await terminal.run(monitor);

  // The sample's window is open for four hours a week, so the outcome is known only on other days.
  cloud.forgetCalls();
  age("prod");
  const windowed = await synth(guide.block("Or let deploys rotate", "ts")).apply();
  const isClosed = new Date().getUTCDay() !== 6 || new Date().getUTCHours() > 5;
  if (isClosed) expect([rotated(), windowed]).toEqual([[], expect.stringContaining("window")]);

  const shared = guide.block("Or rotate from a commit", "ts");
  await synth(shared).apply();
  cloud.forgetCalls();
  cloud.emulator.injectFault({ kind: "forbidden", route: ROTATION });
  await synth(shared.replace('"1"', '"2"')).refused("apply", "-auto-approve");
  expect(rotated()).toEqual(["staging"]);
  await cloud.deployment.apply();
  expect(rotated()).toEqual(["staging", "staging", "prod"]);
  expect(guide.skipped()).toEqual([]);
});
