// The stories that only a full run plays have their rules tested in test/provider/reset, by table or by simulation.
import { ref, TerraformResource, TerraformStack, Token } from "cdktf";
import { ROTATION, WIPE } from "../support/cloud";
import { inFullRun, testedEngines } from "../support/full";
import { IPS, NOTHING, ONE_WIPE, story, WIPER, wipeTrigger } from "./reset-story";

const terraform = ["terraform"] as const;
const RESTRICT = "PUT /kube/{kubeId}/ipRestrictions";

describe("consent to a wipe lasts for one apply", () => {
  story("a trigger that is put back after a 503 wipes nothing", terraform, wipeTrigger("1"), async (it) => {
    it.emulator.injectFault({ kind: "serverError", status: 503, route: WIPE });
    it.edit(wipeTrigger("2"));
    expect(await it.fails()).toMatch(/not-carried-out.*keeps its contents.*put trigger "a" back as it was/);

    it.edit({ cluster: { allowFullReset: false } });
    expect(await it.fails()).toMatch(/wipe-not-allowed.*put trigger "a" back as it was/);
    it.edit({ ...wipeTrigger("1"), pool: { desiredNodes: 3 } });
    expect((await it.effects()).writes).toEqual(["PUT /kube/{kubeId}/nodepool/{nodePoolId}"]);

    it.edit({ ...wipeTrigger("2"), cluster: { allowFullReset: true } });
    expect(await it.effects()).toMatchObject(ONE_WIPE);
  });

  story("a taint that meets a 502 is used up, and the message's command asks anew", testedEngines, {}, async (it) => {
    it.emulator.injectFault({ kind: "htmlError", route: WIPE });
    await it.deployment.run("taint", WIPER);
    expect(await it.fails()).toMatch(/not-carried-out.*The next deploy does not send it again/);
    expect(await it.effects()).toMatchObject({ writes: [], output: expect.stringContaining("was not carried out") });

    await it.paste(" taint ");
    expect(await it.effects()).toMatchObject(ONE_WIPE);
  });

  story("a refused -replace leaves nothing armed, and a refused taint can be taken back", terraform, {}, async (it) => {
    it.emulator.injectFault({ kind: "forbidden", route: WIPE });
    expect(await it.fails(`-replace=${WIPER}`)).toMatch(/not-carried-out.*HTTP 403/);
    expect((await it.effects()).writes).toEqual([]);

    await it.edit({ cluster: { allowFullReset: false } }).run("taint", WIPER);
    expect(await it.fails()).toContain("wipe-not-allowed");
    await it.paste(" untaint ");
    expect(await it.effects()).toMatchObject(NOTHING);
  });

  // Terraform destroys what depends on the wipe before it destroys the wipe, so this fails first.
  function blocker(cluster) {
    const stack = TerraformStack.of(cluster);
    const resource = new TerraformResource(stack, "blocker", { terraformResourceType: "terraform_data" });
    resource.addOverride("depends_on", [WIPER]);
    resource.addOverride("provisioner", [{ "local-exec": { when: "destroy", command: 'test -z "$BLOCKED"' } }]);
  }
  story("a taint outlasts an apply that fails before it reaches the wipe", terraform, { more: blocker }, async (it) => {
    await it.deployment.run("taint", WIPER);
    it.deployment.env.BLOCKED = "1";
    expect(await it.fails("-replace=terraform_data.blocker")).toContain("local-exec provisioner error");
    expect(it.wipes()).toBe(0);

    delete it.deployment.env.BLOCKED;
    expect(await it.effects()).toMatchObject({
      ...ONE_WIPE,
      output: expect.stringContaining("This plan fires a wipe"),
    });
  });
});

describe("a wipe is of particular contents", () => {
  story(
    "a killed run by trigger makes one wipe, and loses no IP restriction",
    testedEngines,
    wipeTrigger("1"),
    async (it) => {
      await it.restrict();
      it.edit(wipeTrigger("2"));
      await (await it.interrupt("SIGKILL", WIPE)).finish();

      const { output, writes } = await it.effects();
      expect(output).toMatch(/The wipe does not fire.*has been wiped since/);
      expect([writes, it.wipes(), await it.get("/ipRestrictions")]).toEqual([[RESTRICT], 1, IPS]);
    },
  );

  story("a taint in a state that was never saved again makes one wipe", inFullRun(...terraform), {}, async (it) => {
    await it.deployment.run("taint", WIPER);
    const asRemoteBackendHasIt = it.backUp();
    await (await it.interrupt("SIGKILL", WIPE)).finish();
    asRemoteBackendHasIt();

    expect(await it.effects()).toMatchObject({ writes: [], contentsLost: false });
    await it.paste("npx kubecreds wipe", "--yes --skip-synth");
    expect(it.wipes()).toBe(2);
  });

  story("a lost reply and a late start make one wipe", inFullRun(...terraform), wipeTrigger("1"), async (it) => {
    await it.restrict();
    it.emulator.injectFault({ kind: "dropConnection", route: WIPE });
    it.edit(wipeTrigger("2"));
    expect(await it.fails()).toContain("not-carried-out");
    // To the provider, this is its own call taking effect after the settle time.
    await it.outside(WIPE);

    expect((await it.effects()).writes).toEqual([RESTRICT]);
  });

  story("a saved plan does not wipe contents that it did not see", terraform, wipeTrigger("1"), async (it) => {
    await it.edit(wipeTrigger("2")).run("plan", "-out=saved.plan");
    await it.outside(WIPE);
    it.cloud.forgetCalls();
    expect(await it.deployment.refused("apply", "saved.plan")).toMatch(/overtaken.*No wipe was sent/);
    expect(it.cloud.writes()).toEqual([]);
    expect((await it.effects()).writes).toEqual([]);
  });

  story("two wipes that are asked for together make one", terraform, { wipes: { a: {}, b: {} } }, async (it) => {
    expect(await it.effects("-replace=ovhkube_reset.a", "-replace=ovhkube_reset.b")).toMatchObject(ONE_WIPE);
    await it.outside(WIPE);
    expect(await it.effects()).toMatchObject({ ...NOTHING, tokenReissued: true });
  });
});

describe("a trigger value wipes at most once", () => {
  story("a revert, an old branch and an unset variable wipe nothing", terraform, wipeTrigger("1"), async (it) => {
    it.edit(wipeTrigger("2"));
    expect(await it.effects()).toMatchObject(ONE_WIPE);
    const replaced = await it.effects(`-replace=${WIPER}`);
    expect(replaced).toMatchObject(ONE_WIPE);
    expect(replaced.output).toMatch(/This plan fires a wipe.*It resets cluster "prod"/);

    for (const value of ["1", "2"]) {
      it.edit(wipeTrigger(value));
      expect(await it.effects()).toMatchObject({ ...NOTHING, output: expect.stringContaining("as after a revert") });
    }
    it.edit(wipeTrigger(""));
    expect(await it.fails()).toContain('Trigger "a" has an empty value');

    const forgotten = "used trigger values are forgotten";
    it.edit({ wipes: { renamed: { triggers: { a: "2" } } } });
    expect((await it.deployment.run("plan")).output).toContain(forgotten);
    it.edit({ wipes: { renamed: { triggers: { a: "1" }, movedFrom: WIPER } } });
    expect(await it.effects()).toMatchObject({ ...NOTHING, output: expect.not.stringContaining(forgotten) });
  });

  story("an old value is refused even after the wipe was lost from state", terraform, wipeTrigger("1"), async (it) => {
    await it.edit(wipeTrigger("2")).apply();
    await it.deployment.run("state", "rm", WIPER);
    expect(await it.effects()).toMatchObject({ ...NOTHING, output: expect.stringContaining("missing from state") });

    it.edit(wipeTrigger("1"));
    expect(await it.fails()).toContain("trigger has had this value before");
    it.edit({ wipes: { wipe: { triggers: { b: "1" } } } });
    expect(await it.effects()).toMatchObject(NOTHING);
  });

  story("adding or removing a key fires nothing, whatever its name", inFullRun(...terraform), {}, async (it) => {
    const edits = { triggers: { constructor: "1", "a.b": "${x}" }, timeouts: { create: "1h" } };
    it.edit({ rotations: { rotate: edits }, wipes: { wipe: { ...edits, workerNodesPolicy: "reinstall" } } });
    expect(await it.effects()).toMatchObject({ ...NOTHING, output: expect.stringContaining("gets its first value") });
    it.edit({ rotations: { rotate: { triggers: {} } }, wipes: { wipe: { triggers: {} } } });
    expect(await it.effects()).toMatchObject(NOTHING);
  });

  const more = (cluster) =>
    void new TerraformResource(TerraformStack.of(cluster), "late", { terraformResourceType: "terraform_data" });
  const late = wipeTrigger(Token.asString(ref("terraform_data.late.id")));
  story("a value that is unknown at plan is refused", terraform, { ...late, more }, async (it) => {
    expect(await it.fails("-replace=terraform_data.late")).toContain("Cannot tell whether the wipe fires");
    expect(await it.effects()).toMatchObject(NOTHING);
  });
});

describe("the API server is never left open in silence", () => {
  story("a wipe that ends in ERROR keeps the restrictions, and so does its retry", terraform, {}, async (it) => {
    await it.restrict();
    it.emulator.injectFault({ kind: "errorStatus", route: WIPE });
    expect(await it.fails(`-replace=${WIPER}`)).toMatch(/kubecreds:failed.*may have lost its contents.*is ERROR/);
    expect(await it.get("/ipRestrictions")).toEqual(IPS);

    await it.effects(`-replace=${WIPER}`);
    expect([it.wipes(), await it.get("/ipRestrictions")]).toEqual([2, IPS]);
  });

  const impatient = { wipes: { wipe: { timeouts: { default: "2s" } } } };
  story("removing a wipe that timed out lists them", testedEngines, impatient, async (it) => {
    await it.restrict();
    const { output, finish } = await it.interrupt("a timeout", WIPE, `-replace=${WIPER}`);
    expect(output).toMatch(/unfinished.*cannot be called off.*Timed out after 2s/);
    await finish();

    it.edit({ wipes: {} });
    expect((await it.effects()).output).toContain(`were: ${IPS.join(", ")}`);
  });

  story("the next apply puts them back after a tainted wipe is killed", testedEngines, {}, async (it) => {
    await it.restrict();
    await it.deployment.run("taint", WIPER);
    await (await it.interrupt("SIGKILL", WIPE)).finish();

    const { output, writes } = await it.effects();
    expect(output).toMatch(/The API server is open to all.*This apply puts them back/);
    expect([writes, await it.get("/ipRestrictions")]).toEqual([[RESTRICT], IPS]);
  });

  let isRestricted = true;
  const more = (cluster) => void (isRestricted && cluster.setIpRestrictions({ ips: IPS }));
  story(
    "restrictions that leave the code stay gone, through a rotation and a wipe",
    terraform,
    { more },
    async (it) => {
      await it.effects();
      isRestricted = false;
      it.edit();
      await it.deployment.apply(`-replace=${WIPER}`);
      await it.outside(ROTATION);
      expect([(await it.effects()).writes, it.wipes(), await it.get("/ipRestrictions")]).toEqual([[], 1, []]);
    },
  );
});
