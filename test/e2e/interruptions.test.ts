import { converge, deploy, ROTATION, WIPE } from "../support/cloud";
import { inFullRun, testedEngines } from "../support/full";
import { timesDone } from "../support/full-cluster";
import { SENTINEL } from "../support/sentinel";
import { Ending, IPS, ROTATE, Story, story, WIPER } from "./reset-story";

const CREATE = "POST /kube";
const CREATE_POOL = "POST /kube/{kubeId}/nodepool";

/** Ends an apply while OVH works on `route`, and leaves the code with its usual patience. */
async function interrupt(it: Story, ending: Ending, route: string, ...args: string[]) {
  const edit = (timeouts?: { default: string }) =>
    it.edit({
      cluster: { deletionProtection: true, allowFullReset: true, timeouts },
      pool: { timeouts },
      rotations: { rotate: { timeouts } },
      wipes: { wipe: { timeouts } },
    });
  edit(ending === "a timeout" ? { default: "3s" } : undefined);
  const result = await it.interrupt(ending, route, ...args);
  edit();
  await result.finish();
  return result.output;
}

async function interruptCreation(it: Story, ending: Ending) {
  const reason = ending === "a timeout" ? "Timed out after 3s" : "Interrupted while waiting";
  expect(await interrupt(it, ending, CREATE)).toContain(reason);
  expect(await it.emulator.request("GET", "/kube")).toEqual([it.kubeId()]);
}

for (const ending of ["a timeout", "SIGINT", "SIGHUP to the provider"] as const) {
  story(`after ${ending}, state holds the new cluster`, ["terraform"], { isUndeployed: true }, (it) =>
    interruptCreation(it, ending),
  );
}

for (const [ending, engines] of [
  ["SIGTERM", testedEngines],
  ["a timeout", inFullRun("terraform" as const)],
  ["SIGINT", inFullRun("tofu" as const)],
  ["SIGHUP to the provider", inFullRun("terraform" as const)],
] as const) {
  const name = `after ${ending}, state holds each creation and reset that was under way, and none is sent twice`;
  story(name, engines, { isUndeployed: true }, async (it) => {
    await interruptCreation(it, ending);
    await interrupt(it, ending, CREATE_POOL);
    expect(it.deployment.stateText()).toContain((await it.get("/nodepool"))[0].id);
    await converge(it.deployment);

    expect(await interrupt(it, ending, ROTATION, `-replace=${ROTATE}`)).toContain("kubecreds:unfinished");
    expect(await it.deployment.apply()).toContain("This plan resumes a rotation");

    await it.restrict();
    expect(await interrupt(it, ending, WIPE, `-replace=${WIPER}`)).toContain(IPS.join(", "));
    expect(await it.deployment.plannedChanges()).not.toContain(`replace ${SENTINEL}`);
    expect(await converge(it.deployment)).toContain("This plan resumes a wipe");

    expect(await it.get("/ipRestrictions")).toEqual(IPS);
    expect([CREATE, CREATE_POOL, ROTATION, WIPE].map((route) => timesDone(it.emulator, route))).toEqual([1, 1, 1, 1]);
  });
}

const name = "after the provider is killed, the next apply names what was left, and repeats no wipe";
story(name, ["terraform"], { isUndeployed: true }, async (it) => {
  for (const [route, type] of [
    [CREATE, "ovhkube_cluster"],
    [CREATE_POOL, "ovhkube_node_pool"],
  ]) {
    await interrupt(it, "a killed provider", route);
    const [, id] = /import.*? "?(\w+\/[\w/-]{36,})/.exec(await it.fails())!;
    const [resource] = Object.keys(JSON.parse(it.deployment.configuration()).resource[type]);
    await it.deployment.run("import", `${type}.${resource}`, id);
    expect(timesDone(it.emulator, route)).toBe(1);
  }

  await deploy(it.deployment);
  await interrupt(it, "a killed provider", WIPE, `-replace=${WIPER}`);
  expect(await converge(it.deployment)).toContain("The wipe does not fire");
  expect([it.wipes(), (await it.get("/nodepool")).length]).toEqual([1, 1]);
});
