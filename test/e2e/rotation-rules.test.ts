// The stories that only a full run plays have their rules tested in test/provider/reset, by table or by simulation.
import * as fs from "node:fs";
import * as path from "node:path";
import { ref, TerraformResource, TerraformStack, Token } from "cdktf";
import { Cluster, KubeconfigReset } from "../../lib";
import { ROTATION, WIPE } from "../support/cloud";
import { eventually } from "../support/eventually";
import { inFullRun, testedEngines } from "../support/full";
import { DAY_MS, NOTHING, ONE_ROTATION, ROTATE, rotationTrigger, story, WIPER, wipeTrigger } from "./reset-story";

const terraform = ["terraform"] as const;
const HOUR_MS = 3_600_000;
const names = (count: number) => Array.from({ length: count }, (_, index) => `r${index}`);

describe("declaring never fires", () => {
  story(
    "not when the first apply is stopped part-way",
    inFullRun(...testedEngines),
    { rotations: {}, wipes: {} },
    async (it) => {
      const resets = (prefix: string) => Object.fromEntries(names(12).map((name) => [prefix + name, {}]));
      it.edit({ rotations: resets("rotate_"), wipes: resets("wipe_") });
      const { child, finished } = it.deployment.start("apply", "-auto-approve", "-parallelism=1");
      child.stdout!.once("data", function stop(text) {
        if (/Creation complete/.test(text)) process.kill(-child.pid!, "SIGINT");
        else child.stdout!.once("data", stop);
      });
      expect((await finished).code).not.toBe(0);
      // Whatever the timing, this leaves guards whose resets have yet to be created.
      const guards = Object.keys(JSON.parse(it.deployment.configuration()).resource.terraform_data);
      await it.deployment.apply(`-target=terraform_data.${guards.find((name) => name.startsWith("rotate_"))}`);

      expect(await it.effects()).toMatchObject(NOTHING);
      expect([it.rotations(), it.wipes()]).toEqual([0, 0]);
    },
  );

  story("not when a reset is imported, moved or renamed", testedEngines, {}, async (it) => {
    await it.deployment.run("state", "rm", ROTATE, WIPER);
    const importId = `${it.emulator.serviceName}/${it.kubeId()}`;
    it.edit({ rotations: { rotate: { importId } }, wipes: { wipe: { importId } } });
    expect(await it.effects()).toMatchObject(NOTHING);

    await it.edit({ rotations: { rotate: {} }, wipes: { wipe: {} } }).apply(`-replace=${WIPER}`, `-replace=${ROTATE}`);
    it.edit({ rotations: { other: {} }, wipes: { moved: { movedFrom: WIPER }, extra: {} } });
    expect(await it.effects()).toMatchObject(NOTHING);
  });

  const aging = { rotations: { rotate: { rotateAfter: "90d" } } };
  story("not when the cluster is replaced, even if tainted or due", testedEngines, aging, async (it) => {
    it.emulator.ageCluster(it.kubeId(), 100 * DAY_MS);
    await it.deployment.run("taint", WIPER);
    it.edit({ cluster: { region: "SBG5" } });
    expect((await it.effects()).contentsLost).toBe(true);
    expect([it.rotations(), it.wipes()]).toEqual([0, 0]);
  });
});

describe("a request to rotate ends with a newer CA, or with a failure", () => {
  const impatient = { rotations: { rotate: { timeouts: { default: "2s" } } } };
  story(
    "a rotation that timed out and finished does not stand in for a new one",
    inFullRun(...terraform),
    impatient,
    async (it) => {
      await (await it.interrupt("a timeout", ROTATION, `-replace=${ROTATE}`)).finish();
      await it.edit({ rotations: { rotate: {} } }).apply("-refresh-only");

      await it.paste("npx kubecreds rotate", "--yes --skip-synth --include-other-changes");
      expect(it.rotations()).toBe(2);
      expect(await it.effects()).toMatchObject(NOTHING);
    },
  );

  story("one that is still running serves a new request", terraform, {}, async (it) => {
    const { finish } = await it.interrupt("SIGINT", ROTATION, `-replace=${ROTATE}`);
    const again = it.deployment.start("apply", "-auto-approve", `-replace=${ROTATE}`);
    let printed = "";
    again.child.stdout!.on("data", (text) => (printed += text));
    // The witness is refreshed after the reset, and the connection then waits for OVH.
    await eventually(() => expect(printed).toMatch(/rotate_Witness\w+: Refreshing/));
    await finish();
    expect(await again.finished).toMatchObject({ code: 0, output: expect.stringContaining("resumes a rotation") });
    expect([it.rotations(), await it.deployment.plannedChanges()]).toEqual([1, []]);
  });

  story(
    "a taint fires straight after the deploy, and after a move",
    testedEngines,
    { isUndeployed: true },
    async (it) => {
      await it.edit().apply();
      await it.paste(" taint ovhkube_kubeconfig_reset");
      expect(await it.effects()).toMatchObject(ONE_ROTATION);

      await it.deployment.run("taint", ROTATE);
      it.edit({ rotations: { moved: { movedFrom: ROTATE } } });
      expect(await it.effects()).toMatchObject(ONE_ROTATION);
    },
  );

  story("a taint that OVH refuses still stands, until it is taken back", terraform, {}, async (it) => {
    it.emulator.injectFault({ kind: "forbidden", route: ROTATION, times: 2 });
    await it.deployment.run("taint", ROTATE);
    expect(await it.fails()).toMatch(/not-carried-out.*every old credential still works.*It is tainted/);
    expect(await it.fails()).toContain("This plan fires a rotation");

    await it.paste(" untaint ");
    expect((await it.effects()).writes).toEqual([]);
  });

  story("a replacement that was cut short is made up for, unless it is called off", testedEngines, {}, async (it) => {
    await it.deployment.run("state", "rm", ROTATE);
    const result = await it.effects();
    expect(result).toMatchObject(ONE_ROTATION);
    expect(result.output).toMatch(/This plan fires a rotation.*missing from state/);

    await it.deployment.run("state", "rm", ROTATE);
    it.emulator.injectFault({ kind: "forbidden", route: ROTATION });
    expect(await it.fails()).toContain("The next deploy asks for it again");
    await it.paste(" state rm ");
    expect((await it.effects()).writes).toEqual([]);
  });

  const two = { rotations: { a: { rotateAfter: "90d" }, b: { rotateAfter: "30d" } } };
  story("two that are due, or replaced, make one", terraform, two, async (it) => {
    it.emulator.ageCluster(it.kubeId(), 100 * DAY_MS);
    expect(await it.effects()).toMatchObject(ONE_ROTATION);
    const both = ["a", "b"].map((name) => `-replace=ovhkube_kubeconfig_reset.${name}`);
    expect(await it.effects(...both)).toMatchObject(ONE_ROTATION);
  });

  let input = "a";
  // Its output is unknown at plan whenever it is replaced, even if it then comes out the same.
  const more = (cluster) =>
    new TerraformResource(TerraformStack.of(cluster), "late", { terraformResourceType: "terraform_data" }).addOverride(
      "input",
      input,
    );
  const late = rotationTrigger(Token.asString(ref("terraform_data.late.output")));
  story("an unknown trigger fires only if it turns out changed", terraform, { ...late, more }, async (it) => {
    const same = await it.effects("-replace=terraform_data.late");
    expect(same).toMatchObject({ writes: [], output: expect.stringContaining("This plan may fire a rotation") });
    input = "b";
    it.edit();
    expect(await it.effects()).toMatchObject(ONE_ROTATION);
  });
});

describe("rotateAfter", () => {
  story(
    "fires once the CA is older, newly declared or not, and any rotation restarts it",
    terraform,
    {},
    async (it) => {
      it.emulator.ageCluster(it.kubeId(), 100 * DAY_MS);
      it.edit({ rotations: { aging: { rotateAfter: "90d" } } });
      expect(await it.effects()).toMatchObject({ ...ONE_ROTATION, output: expect.stringContaining("older than 90d") });

      it.emulator.ageCluster(it.kubeId(), 100 * DAY_MS);
      await it.outside(ROTATION);
      it.edit({ rotations: { aging: { rotateAfter: "600m" } } });
      expect(await it.effects()).toMatchObject({ writes: [], output: expect.stringContaining('"m" means minutes') });
    },
  );

  const aging = { rotations: { rotate: { rotateAfter: "90d" } } };
  story("goes by OVH's clock, and not by the runner's", terraform, aging, async (it) => {
    // The clock moves when Terraform connects, since it checks the handshake's certificate by the real one.
    const [clock, readings] = ["clock.cjs", "readings"].map((name) => path.join(it.deployment.root, name));
    fs.writeFileSync(
      clock,
      `const now = Date.now;
      require("node:diagnostics_channel").subscribe("net.server.socket", () => {
        Date.now = () => {
          const time = now() + ${400 * DAY_MS};
          require("node:fs").writeFileSync(${JSON.stringify(readings)}, String(time));
          return time;
        };
      });`,
    );
    it.deployment.env.NODE_OPTIONS = `--require ${JSON.stringify(clock)}`;
    expect(await it.effects()).toMatchObject(NOTHING);
    expect(Number(fs.readFileSync(readings, "utf8"))).toBeGreaterThan(Date.now() + 399 * DAY_MS);
    expect(await it.effects(`-replace=${ROTATE}`)).toMatchObject(ONE_ROTATION);

    delete it.deployment.env.NODE_OPTIONS;
    it.emulator.injectFault({ kind: "clockDrift", seconds: (100 * DAY_MS) / 1000 });
    await it.get();
    expect((await it.deployment.run("plan")).output).toContain("its CA is older than 90d");
  });

  story("waits for its window, which a saved plan cannot outlast and a taint ignores", terraform, {}, async (it) => {
    const opening = (hours: number) => {
      const start = new Date(Date.now() + hours * HOUR_MS).toISOString().slice(11, 16);
      return it.edit({ rotations: { rotate: { rotateAfter: "90d", window: { start, duration: "2h" } } } });
    };
    it.emulator.ageCluster(it.kubeId(), 100 * DAY_MS);
    opening(3);
    expect(await it.effects()).toMatchObject({ writes: [], output: expect.stringMatching(/It opens on \w+day 20/) });

    await opening(-1).run("plan", "-out=saved.plan");
    it.emulator.injectFault({ kind: "clockDrift", seconds: 2 * 3600 });
    await it.get();
    expect(await it.deployment.refused("apply", "saved.plan")).toContain("Its window has closed since the plan");
    expect((await it.effects()).writes).toEqual([]);

    it.emulator.clearFaults();
    expect(await it.effects()).toMatchObject(ONE_ROTATION);
    opening(3);
    expect(await it.effects(`-replace=${ROTATE}`)).toMatchObject(ONE_ROTATION);
  });
});

let generation = "1";
function twoInOrder(prod: Cluster) {
  const [stack, triggers] = [TerraformStack.of(prod), { generation }];
  const staging = new Cluster(stack, "staging", { region: "GRA11" });
  const first = new KubeconfigReset(stack, "first", { cluster: staging, triggers });
  new KubeconfigReset(stack, "second", { cluster: prod, triggers, dependsOn: [first.resource] });
}

story("resets that share a trigger run in the order of dependsOn", terraform, { more: twoInOrder }, async (it) => {
  generation = "2";
  it.edit();
  it.emulator.injectFault({ kind: "forbidden", route: ROTATION });
  expect(await it.fails()).toMatch(/The cluster "staging" \S+ keeps its CA/);
  expect(it.rotations()).toBe(0);

  await it.effects();
  const [staging, prod] = it.emulator.operations.filter(({ route }) => route === ROTATION);
  expect([prod.id, prod.startedAt >= staging.finishedAt!]).toEqual([it.kubeId(), true]);
});

const spreading = { createBeforeDestroy: true, ...wipeTrigger("1") };
story("with create_before_destroy on the contents, which the resets inherit", testedEngines, spreading, async (it) => {
  await it.deployment.run("taint", ROTATE);
  expect(await it.effects()).toMatchObject(ONE_ROTATION);

  // Apply cannot see that this creation replaces anything, and a wipe is never sent in doubt.
  expect(await it.fails(`-replace=${WIPER}`)).toContain("Provider produced inconsistent final plan");
  await it.deployment.run("state", "rm", WIPER);
  expect((await it.effects()).writes).toEqual([]);

  it.edit(wipeTrigger("2"));
  expect((await it.effects()).writes).toEqual([WIPE]);
});
