import { ref, TerraformResource, TerraformStack, Token } from "cdktf";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { engines } from "../support/deployment";
import { mainStack } from "../support/main-stack";
import { addSentinels, SENTINEL, TOKEN } from "../support/sentinel";

const ROTATE = "ovhkube_kubeconfig_reset.rotate";
const WIPER = "ovhkube_reset.wipe";
const DAY_MS = 86_400_000;

describe.each(engines)("when a reset fires, on %s", (engine) => {
  const cloud = useCloud(engine, { controlPlanes: false });
  let lateValue = "a";
  // Its output is unknown at plan whenever it is replaced, even if it then comes out the same.
  const late = Token.asString(ref("terraform_data.late.output"));
  const stack = mainStack(cloud, {
    workload: false,
    more(cluster) {
      const scope = TerraformStack.of(cluster);
      addSentinels(scope, cluster);
      new TerraformResource(scope, "late", { terraformResourceType: "terraform_data" }).addOverride("input", lateValue);
    },
  });

  /** Applies, and tells which resets were called and which sentinels were replaced. */
  async function effects(...args: string[]) {
    const ids = () => [SENTINEL, TOKEN].map((address) => cloud.deployment.attributes(address).id);
    const before = ids();
    cloud.forgetCalls();
    const output = await converge(cloud.deployment, ...args);
    const [contentsLost, tokenReissued] = ids().map((id, index) => id !== before[index]);
    return { output, writes: cloud.writes(), contentsLost, tokenReissued };
  }
  const nothing = { writes: [], contentsLost: false, tokenReissued: false };
  const rotation = { writes: [ROTATION], contentsLost: false, tokenReissued: true };
  const wipe = { writes: [WIPE], contentsLost: true, tokenReissued: true };

  beforeAll(() => stack.edit().apply());

  test("not when a trigger key is added or another setting is edited", async () => {
    const edits = { triggers: { a: "1", b: "1" }, timeouts: { create: "1h" } };
    stack.edit({ rotations: { rotate: edits }, wipes: { wipe: { ...edits, workerNodesPolicy: "reinstall" } } });
    expect(await effects()).toMatchObject(nothing);
  });

  test("not when a trigger key is removed", async () => {
    stack.edit({ rotations: { rotate: { triggers: { a: "1" } } }, wipes: { wipe: { triggers: { a: "1" } } } });
    expect(await effects()).toMatchObject(nothing);
  });

  test("a wipe fires once for a new trigger value, and once for -replace", async () => {
    stack.edit({ wipes: { wipe: { triggers: { a: "2" } } } });
    expect(await effects()).toMatchObject(wipe);
    const replaced = await effects(`-replace=${WIPER}`);
    expect(replaced).toMatchObject(wipe);
    expect(replaced.output).toMatch(/This plan fires a full reset.*It resets cluster "prod"/);
  });

  test("a wipe's trigger that is unknown at plan is refused", async () => {
    lateValue = "b";
    const withLate = stack.edit({ wipes: { wipe: { triggers: { a: late } } } });
    expect(await withLate.refused("apply", "-auto-approve")).toContain("Cannot tell whether the full reset fires");
    expect(cloud.writes()).toEqual([]);
    stack.edit({ wipes: { wipe: {} } });
  });

  test("a rotation's unknown trigger fires only if it turns out changed", async () => {
    stack.edit({ rotations: { rotate: { triggers: { a: late } } } });
    expect(await effects()).toMatchObject(rotation);
    const same = await effects("-replace=terraform_data.late");
    expect(same).toMatchObject({ writes: [], contentsLost: false });
    expect(same.output).toContain("This plan may fire a kubeconfig reset");
  });

  test("a rotation that is missing from state fires, and a wipe does not, each with a warning", async () => {
    await cloud.deployment.run("state", "rm", ROTATE, WIPER);
    const result = await effects();
    expect(result).toMatchObject(rotation);
    expect(result.output).toMatch(/This plan fires a kubeconfig reset.*missing from state/);
    expect(result.output).toMatch(/The full reset does not fire.*missing from state/);
  });

  test("not when a reset is imported", async () => {
    await cloud.deployment.run("state", "rm", ROTATE, WIPER);
    const importId = `${cloud.emulator.serviceName}/${stack.kubeId()}`;
    stack.edit({ rotations: { rotate: { importId } }, wipes: { wipe: { importId } } });
    expect(await effects()).toMatchObject(nothing);
  });

  test("not when a reset that has fired changes its address", async () => {
    stack.edit({ rotations: { rotate: {} }, wipes: { wipe: {} } });
    expect(await effects(`-replace=${WIPER}`)).toMatchObject(wipe);
    stack.edit({ rotations: { other: {} }, wipes: { moved: { movedFrom: WIPER }, extra: {} } });
    expect(await effects()).toMatchObject(nothing);
  });

  test("one of two wipes signals the loss, and an earlier wipe from outside signals none", async () => {
    expect(await effects("-replace=ovhkube_reset.extra")).toMatchObject(wipe);
    await cloud.emulator.request("POST", `/kube/${stack.kubeId()}/reset`, {
      name: "prod",
      workerNodesPolicy: "reinstall",
    });
    await cloud.emulator.settled();
    expect(await effects()).toMatchObject({ ...nothing, tokenReissued: true });
  });

  test("rotateAfter fires once the CA is older, newly declared or not, and any rotation restarts the clock", async () => {
    cloud.emulator.ageCluster(stack.kubeId(), 100 * DAY_MS);
    stack.edit({ rotations: { aging: { rotateAfter: "90d" } } });
    const declared = await effects();
    expect(declared).toMatchObject(rotation);
    expect(declared.output).toContain("its CA is older than 90d");

    cloud.emulator.ageCluster(stack.kubeId(), 100 * DAY_MS);
    expect(await effects()).toMatchObject(rotation);

    cloud.emulator.ageCluster(stack.kubeId(), 100 * DAY_MS);
    await cloud.emulator.request("POST", `/kube/${stack.kubeId()}/kubeconfig/reset`);
    await cloud.emulator.settled();
    expect(await effects()).toMatchObject({ writes: [] });
  });

  test("not when the cluster is replaced, even if tainted or due", async () => {
    cloud.emulator.ageCluster(stack.kubeId(), 100 * DAY_MS);
    await cloud.deployment.run("taint", "ovhkube_reset.extra");
    stack.edit({ cluster: { region: "SBG5" } });
    const result = await effects();
    expect(result.contentsLost).toBe(true);
    expect(result.writes.filter((route) => route.endsWith("reset"))).toEqual([]);
  });
});

describe("when the contents have create_before_destroy, which the resets inherit", () => {
  const cloud = useCloud("terraform", { controlPlanes: false });
  const stack = mainStack(cloud, {
    workload: false,
    wipes: { wipe: { triggers: { a: "1" } } },
    more: (cluster) => addSentinels(TerraformStack.of(cluster), cluster, true),
  });
  beforeAll(() => stack.edit().apply());

  test("a tainted rotation fires once", async () => {
    await cloud.deployment.run("taint", ROTATE);
    await converge(cloud.deployment);
    expect(cloud.writes()).toEqual([ROTATION]);
  });

  test("a replaced wipe stops before it calls OVH, and a trigger fires it once it is put back", async () => {
    const output = await cloud.deployment.refused("apply", "-auto-approve", `-replace=${WIPER}`);
    expect(output).toContain("Provider produced inconsistent final plan");
    await cloud.deployment.run("state", "rm", WIPER);
    await converge(cloud.deployment);
    expect(cloud.writes()).toEqual([]);

    await converge(stack.edit({ wipes: { wipe: { triggers: { a: "2" } } } }));
    expect(cloud.writes()).toEqual([WIPE]);
  });
});
