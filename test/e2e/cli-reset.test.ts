import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DataResource, TerraformStack, TerraformVariable } from "cdktf";
import { Cluster } from "../../lib";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { inFullRun } from "../support/full";
import { mainStack } from "../support/main-stack";
import { failure, success, useKubecreds } from "./cli-runner";

const cloud = useCloud("terraform", { controlPlanes: false });
const kubecreds = useKubecreds(cloud);
const more = (cluster: Cluster) => {
  const stack = TerraformStack.of(cluster);
  const { caFingerprint } = cluster.kubeconfig;
  const note = new TerraformVariable(stack, "note", { default: "first" });
  new DataResource(stack, "memo", { input: { note: note.value } });
  new DataResource(stack, "token", { triggersReplace: { caFingerprint } });
};
const stack = mainStack(cloud, { workload: false, more });

beforeAll(() => stack.edit().apply());

test("a reset that is not deployed yet, or a new cluster, is not passed off as a reset", async () => {
  stack.edit({ wipes: { wipe: {}, added: {} } });
  expect(await kubecreds.run("reset", "added", "--yes")).toEqual(failure(/No wipe would fire: .* is not deployed yet/));
  stack.edit({ wipes: { wipe: {} }, cluster: { region: "SBG5" } });
  expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
    failure(/No rotation would fire: the plan creates or replaces the cluster/),
  );

  expect(cloud.writes()).toEqual([]);
  stack.edit({ cluster: { region: "GRA11" } });
});

test("it asks, and a wrong answer, Ctrl-C or a dry run changes nothing", async () => {
  const state = cloud.deployment.stateText();

  expect(await kubecreds.run("rotate")).toEqual(failure(/no terminal.*Give --yes/));
  expect(await kubecreds.answer("yes", "wipe")).toEqual(
    failure(/cluster "prod".*EVERYTHING INSIDE IS LOST.*Type "prod" to go on: error: Declined/s),
  );
  expect(await kubecreds.answer("^C", "rotate")).toEqual(failure(/error: Interrupted/));
  expect(await kubecreds.run("rotate", "--dry-run", "--show-plan")).toEqual(
    success(/Terraform will perform.*2 nodes\. Every node is reinstalled.*dry run/s),
  );
  expect(cloud.writes()).toEqual([]);
  expect(cloud.deployment.stateText()).toBe(state);
});

test("unrelated changes are refused by name, left out by --only, and go along when told to", async () => {
  const note = () => cloud.deployment.attributes("terraform_data.memo").output.value.note;
  fs.writeFileSync(path.join(cloud.deployment.root, "site.auto.tfvars"), 'note = "second"');
  expect(await kubecreds.run("rotate", "--yes")).toEqual(
    failure(/unrelated to the rotation:\n +update +terraform_data.memo\nUndo/),
  );
  expect(cloud.writes()).toEqual([]);

  expect(await kubecreds.run("rotate", "--yes", "--only")).toEqual(
    failure(/refused +admin certificate.*left out what holds the old token or CA: terraform_data.token\n/s, 2),
  );
  expect([cloud.writes(), note()]).toEqual([[ROTATION], "first"]);

  expect(await kubecreds.answer("yes", "rotate", "prod", "--include-other-changes")).toEqual(
    success(/Also applied +update terraform_data.memo in stack main\n.*The rotation of cluster "prod" \S+ is done\./s),
  );
  expect([cloud.writes(), note()]).toEqual([[ROTATION, ROTATION], "second"]);
  fs.rmSync(path.join(cloud.deployment.root, "site.auto.tfvars"));
  cloud.deployment.env.TF_VAR_note = "second";
});

test("a rotation that waited at its question while another ran does not pass that one off as its own", async () => {
  const waiting = await kubecreds.untilQuestion("rotate");
  expect(await kubecreds.run("rotate", "--yes", "--verbose")).toEqual(success(/Apply complete/));
  waiting.child.stdin.write("yes\n");

  expect(await waiting.finished).toEqual(failure(/Stack main, .* has been deployed or synthesized anew.*was not sent/));
  expect(cloud.writes()).toEqual([ROTATION]);
});

test("a rotation never carries a wipe along", async () => {
  await cloud.deployment.run("taint", "ovhkube_reset.wipe");
  expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
    failure(/would also reset a cluster.*\n +replace +ovhkube_reset.wipe\n/),
  );
  expect(cloud.writes()).toEqual([]);
  await cloud.deployment.run("untaint", "ovhkube_reset.wipe");
});

test.each([["wipe", WIPE], ...inFullRun(["rotate", ROTATION])])(
  "a %s that OVH refuses leaves nothing armed, and its message says how to ask anew",
  async (command, route) => {
    cloud.emulator.injectFault({ kind: "forbidden", route });
    const refused = await kubecreds.run(command, "--yes");
    expect(refused).toEqual(failure(/was not carried out. This command left nothing armed/));

    cloud.forgetCalls();
    await cloud.deployment.apply();
    expect(cloud.writes()).toEqual([]);

    const anew = /To ask anew, run "npx kubecreds (.*?)"/.exec(refused.output)![1].split(" ");
    expect(await kubecreds.run(...anew, "--yes")).toEqual(success(/is done\./));
    expect(cloud.writes()).toEqual([route]);
  },
);

/** Sends signals while OVH is at work, and leaves OVH so. */
async function interrupt(command: string, route: string, address: string, signals: NodeJS.Signals[]) {
  const hold = cloud.emulator.holdOperation(route);
  const { child, printed, finished } = kubecreds.begin(command, "--yes", "--skip-synth");
  await printed("REDEPLOYING, 0 of 2 nodes done");
  for (const signal of signals) {
    child.kill(signal);
    await sleep(20);
  }
  expect(await finished).toEqual(failure(/Gracefully shutting down.*is unfinished/s));
  expect(cloud.deployment.attributes(address).pending).toMatchObject({ stage: "running" });
  return hold;
}

test("a rotation that OVH finished after a cancelled job does not stand in for a new one", async () => {
  (await interrupt("rotate", ROTATION, "ovhkube_kubeconfig_reset.rotate", ["SIGTERM", "SIGHUP"])).release();
  await cloud.emulator.settled();

  // The cancelled apply had already destroyed it, and the check cannot tell that from a new resource.
  expect(await kubecreds.run("rotate", "--yes")).toEqual(
    failure(/create +terraform_data.token\n.*An earlier rotation is unfinished, and a deploy finishes it/),
  );
  expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
    success(/refused +admin certificate/),
  );
  expect(cloud.writes()).toEqual([ROTATION, ROTATION]);
  expect(await cloud.deployment.plannedChanges()).toEqual([]);
});

test("an interrupted wipe that is still running is resumed, and not repeated", async () => {
  // Twice, as under npx.
  const hold = await interrupt("reset", WIPE, "ovhkube_reset.wipe", ["SIGINT", "SIGINT"]);
  const { printed, finished } = kubecreds.begin("reset", "--yes", "--include-other-changes", "--skip-synth");
  await printed("REDEPLOYING");
  hold.release();

  expect(await finished).toEqual(success(/The wipe of .* is done/));
  expect(cloud.writes()).toEqual([WIPE]);
  expect(await cloud.deployment.plannedChanges()).toEqual([]);
});
