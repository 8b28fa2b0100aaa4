import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { TerraformResource } from "cdktf";
import { OvhKubeKubeconfigReset, OvhKubeReset } from "../../lib";
import { read } from "../released/records";
import { ROTATION, WIPE } from "../support/cloud";
import { testedEngines } from "../support/full";
import { Terminal } from "../support/guide";
import { IPS, NOTHING, ONE_ROTATION, ONE_WIPE, ROTATE, Story, story, WIPER } from "./reset-story";

const recorded = read("0.1.0", "state.json");
const asRecorded = {
  rotations: { rotate: { triggers: { rotation: "1" } } },
  wipes: { wipe: { triggers: { wipe: "1" } } },
};

/** Puts the resets and guards that release 0.1.0 wrote in place of today's, with `wipe` laid over the wipe's instance. */
function downgrade(it: Story, { attributes = {}, ...wipe }: any = {}) {
  const isOfResets = ({ type, name }) => /reset/.test(type) || /_Guard_/.test(name);
  const oldId = JSON.parse(recorded).resources.find(({ type }) => type === "ovhkube_cluster").instances[0].attributes
    .id;
  const text = recorded.replaceAll("PROJECT", it.emulator.serviceName).replaceAll(oldId, it.kubeId());
  const old = JSON.parse(text).resources.filter(isOfResets);
  const [instance] = old.find(({ type }) => type === "ovhkube_reset").instances;
  Object.assign(instance, wipe, { attributes: { ...instance.attributes, ...attributes } });

  const state = JSON.parse(it.deployment.stateText());
  state.resources = [...state.resources.filter((resource) => !isOfResets(resource)), ...old];
  fs.writeFileSync(path.join(it.deployment.root, "main.tfstate"), JSON.stringify(state));
}

story(
  "resets of release 0.1.0 upgrade with no write, and then fire as before",
  testedEngines,
  asRecorded,
  async (it) => {
    downgrade(it);
    expect(await it.effects()).toMatchObject(NOTHING);
    expect(await it.effects(`-replace=${ROTATE}`)).toMatchObject(ONE_ROTATION);

    downgrade(it);
    await it.deployment.run("taint", WIPER);
    expect(await it.effects()).toMatchObject(ONE_WIPE);
  },
);

story("what release 0.1.0 left unfinished is seen through, and never sent", ["terraform"], asRecorded, async (it) => {
  const { contents_id } = it.deployment.attributes(WIPER);
  const ticket = {
    accepted: true,
    seen_busy: true,
    status: "READY",
    updated_at: "",
    contents_id,
    ip_restrictions: IPS,
  };
  for (const armed of [
    { attributes: { pending: { ...ticket, stage: "unsent", accepted: false, seen_busy: false } } },
    { status: "tainted", attributes: { reset_id: null } },
  ]) {
    downgrade(it, armed);
    expect(await it.effects()).toMatchObject(NOTHING);
  }

  await it.outside(WIPE);
  downgrade(it, { attributes: { pending: { ...ticket, stage: "running" } } });
  expect((await it.effects()).output).toContain("This plan resumes a wipe");
  expect([it.wipes(), await it.get("/ipRestrictions")]).toEqual([0, IPS]);
});

/** What plain HCL for release 0.1.0 says. */
function withSkip(cluster) {
  const guard = new TerraformResource(cluster, "guard", {
    terraformResourceType: "terraform_data",
    lifecycle: { ignoreChanges: ["input"] },
  });
  guard.addOverride("input", "${plantimestamp()}");
  for (const [name, Reset] of Object.entries({ rotate: OvhKubeKubeconfigReset, wipe: OvhKubeReset })) {
    const reset = new Reset(cluster.node.scope, name, {
      kubeId: cluster.kubeId,
      lifecycle: { ignoreChanges: ["skip"] },
    });
    reset.addOverride("skip", `\${terraform_data.${guard.friendlyUniqueId}.input == plantimestamp()}`);
    reset.addOverride("guard_key", reset.address);
  }
}

story(
  "resets with skip and guard_key still work",
  ["tofu"],
  { rotations: {}, wipes: {}, more: withSkip },
  async (it) => {
    // Its guard tells plans apart by the second.
    await sleep(1000);
    await it.deployment.apply(`-replace=${ROTATE}`);
    await it.deployment.apply(`-replace=${WIPER}`);
    await it.effects();
    expect(it.emulator.operations.map(({ route }) => route).filter((route) => /reset/.test(route))).toEqual([
      ROTATION,
      WIPE,
    ]);
  },
);

const lowLevel = (cluster) => void new OvhKubeKubeconfigReset(cluster.node.scope, "bare", { kubeId: cluster.kubeId });

story("the command still fires a low-level reset", ["terraform"], { rotations: {}, more: lowLevel }, async (it) => {
  const { root, env, program } = it.deployment;
  fs.writeFileSync(path.join(root, "cdktf.json"), "{}");
  const before = it.rotations();
  const output = await new Terminal(root, env, { terraform: program }).run("kubecreds rotate --yes --skip-synth");
  expect([it.rotations() - before, output]).toEqual([1, expect.stringMatching(/refused +admin certificate/)]);
});
