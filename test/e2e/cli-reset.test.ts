import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DataResource, TerraformStack, TerraformVariable } from "cdktf";
import { Cluster, ClusterAccess } from "../../lib";
import { ROTATION, useCloud, WIPE } from "../support/cloud";
import { mainStack } from "../support/main-stack";
import { failure, success, useKubecreds } from "./cli-runner";

describe("rotate and reset, on a cluster without contents", () => {
  const cloud = useCloud("terraform", { controlPlanes: false });
  const kubecreds = useKubecreds(cloud);
  const more = (cluster: Cluster) => {
    const stack = TerraformStack.of(cluster);
    const { caFingerprint } = cluster.kubeconfig;
    const note = new TerraformVariable(stack, "note", { default: "first" });
    new DataResource(stack, "memo", { input: { note: note.value } });
    new DataResource(stack, "token", { triggersReplace: { caFingerprint } });
  };
  const stack = mainStack(cloud, { workload: false, more, wipes: {} });

  beforeAll(() => stack.edit().apply());

  test("a reset that is not deployed yet, or a new cluster, is not passed off as a reset", async () => {
    stack.edit({ wipes: { wipe: {} } });
    expect(await kubecreds.run("reset", "--yes")).toEqual(failure(/No full reset would fire: .* is not deployed yet/));
    stack.edit({ cluster: { region: "SBG5" } });
    expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
      failure(/No kubeconfig reset would fire: the plan creates or replaces the cluster/),
    );

    expect(cloud.writes()).toEqual([]);
    await stack.edit({ cluster: { region: "GRA11" } }).apply();
  });

  test("it asks, and a wrong answer or Ctrl-C changes nothing", async () => {
    const state = cloud.deployment.stateText();

    expect(await kubecreds.run("rotate")).toEqual(failure(/no terminal.*Give --yes/));
    expect(await kubecreds.answer("yes", "reset")).toEqual(
      failure(/cluster "prod".*EVERYTHING INSIDE IS LOST.*Type "prod" to go on: error: Declined/s),
    );
    expect(await kubecreds.answer("^C", "rotate")).toEqual(failure(/error: Interrupted/));
    expect(cloud.writes()).toEqual([]);
    expect(cloud.deployment.stateText()).toBe(state);
  });

  test("unrelated changes are refused by name, and go along when told to", async () => {
    fs.writeFileSync(path.join(cloud.deployment.root, "site.auto.tfvars"), 'note = "second"');
    expect(await kubecreds.run("rotate", "--yes")).toEqual(
      failure(/unrelated to the kubeconfig reset:\n +update +terraform_data.memo\nUndo/),
    );
    expect(cloud.writes()).toEqual([]);

    expect(await kubecreds.answer("yes", "rotate", "prod", "--include-other-changes")).toEqual(
      success(/Every existing kubeconfig stops working.*The kubeconfig reset of cluster "prod" .* is done/s),
    );
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(cloud.deployment.attributes("terraform_data.memo").output.value).toEqual({ note: "second" });
    fs.rmSync(path.join(cloud.deployment.root, "site.auto.tfvars"));
    cloud.deployment.env.TF_VAR_note = "second";
  });

  test("a rotation never carries a full reset along", async () => {
    await cloud.deployment.run("taint", "ovhkube_reset.wipe");
    expect(await kubecreds.run("rotate", "--yes", "--include-other-changes")).toEqual(
      failure(/would also fire ovhkube_reset.wipe and erase cluster "prod"/),
    );
    expect(cloud.writes()).toEqual([]);
    await cloud.deployment.run("untaint", "ovhkube_reset.wipe");
  });

  /** Presses Ctrl-C while OVH is at work, and leaves OVH so. */
  async function interrupt(command: string, route: string, address: string) {
    const hold = cloud.emulator.holdOperation(route);
    const { child, finished } = kubecreds.begin(command, "--yes", "--skip-synth");
    expect(await Promise.race([hold.started, finished])).toBeUndefined();
    // Twice, as under npx.
    child.kill("SIGINT");
    await sleep(20);
    child.kill("SIGINT");
    expect(await finished).toEqual(failure(/Gracefully shutting down.*The apply did not finish/s));
    expect(cloud.deployment.attributes(address).pending).toMatchObject({ stage: "running" });
    return hold;
  }

  test("an interrupted reset that OVH has since finished is completed, and not repeated", async () => {
    (await interrupt("rotate", ROTATION, "ovhkube_kubeconfig_reset.rotate")).release();
    await cloud.emulator.settled();

    expect(await kubecreds.run("rotate", "--yes")).toEqual(success(/OVH has finished.*does not send another/));
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(await cloud.deployment.plannedChanges()).toEqual([]);
  });

  test("an interrupted reset that is still running is resumed, and not repeated", async () => {
    const hold = await interrupt("reset", WIPE, "ovhkube_reset.wipe");
    const { printed, finished } = kubecreds.begin("reset", "--yes", "--skip-synth");
    await printed("This plan waits for it, and does not send another.");
    hold.release();

    expect(await finished).toEqual(success(/The full reset of .* is done\./));
    expect(cloud.writes()).toEqual([WIPE]);
    expect(await cloud.deployment.plannedChanges()).toEqual([]);
  });
});

describe("rotate and reset, on a cluster with contents", () => {
  const cloud = useCloud("tofu");
  const kubecreds = useKubecreds(cloud);
  const stack = mainStack(cloud, {
    more: (cluster) => {
      new ClusterAccess(TerraformStack.of(cluster), "ci", {
        connection: cluster.connect(),
        namespace: "default",
        role: "view",
      });
      cluster.setIpRestrictions({ ips: ["127.0.0.0/8"] });
    },
  });

  beforeAll(() => stack.edit().apply());

  test("with the API server down, a full reset goes first and the contents follow", async () => {
    const before = await stack.workload();
    await cloud.emulator.stopApiServer(stack.kubeId());

    expect(await kubecreds.run("reset", "--yes")).toEqual(success(/does not answer.*The full reset of .* is done\./s));
    expect(cloud.writes().filter((route) => route.endsWith("reset"))).toEqual([WIPE]);
    expect((await stack.workload()).uids.filter((uid) => before.uids.includes(uid))).toEqual([]);
  });

  test("with the API server down, an unrelated change is left for a deploy", async () => {
    await cloud.emulator.stopApiServer(stack.kubeId());
    stack.edit({ greeting: "changed" });

    expect(await kubecreds.run("rotate", "--yes")).toEqual(
      failure(/is done, but.*reset:\n +update +kubernetes_config_map_v1.settings\nA deploy must follow/s, 2),
    );
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(await stack.workload()).toMatchObject({ greeting: "hello" });
  });
});
