import * as fs from "node:fs";
import * as path from "node:path";
import { read } from "../released/records";
import { WIPE } from "../support/cloud";
import { engines } from "../support/deployment";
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

story("resets of release 0.1.0 upgrade with no write, and then fire as before", engines, asRecorded, async (it) => {
  downgrade(it);
  expect(await it.effects()).toMatchObject(NOTHING);
  expect(await it.effects(`-replace=${ROTATE}`)).toMatchObject(ONE_ROTATION);

  downgrade(it);
  await it.deployment.run("taint", WIPER);
  expect(await it.effects()).toMatchObject(ONE_WIPE);
});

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
