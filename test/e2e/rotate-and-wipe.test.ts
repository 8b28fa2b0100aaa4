import * as fs from "node:fs";
import * as path from "node:path";
import { unzipSync } from "fflate";
import { parse } from "yaml";
import { kubernetesRequest } from "../../lib/emulator";
import { converge, deploy, FETCH, ROTATION, useCloud, WIPE } from "../support/cloud";
import { inOneTest } from "../support/steps";
import { inFullRun, isFullRun, testedEngines } from "../support/full";
import { mainStack } from "../support/main-stack";
import { CONTENTS, isAccepted } from "../support/workload";

const ROTATE = "ovhkube_kubeconfig_reset.rotate";

describe.each(testedEngines)("a cluster with contents, on %s", (engine) => {
  const cloud = useCloud(engine);
  const stack = mainStack(cloud, {
    cluster: { updatePolicy: "NEVER_UPDATE", kubeProxyMode: "ipvs" },
    rotations: { rotate: { triggers: { leaver: "none" } } },
  });
  const releaseInState = () => cloud.deployment.attributes("helm_release.app").metadata;

  const step = inOneTest("from its creation to its end", cloud);

  step("the first deploy creates everything and calls no reset", async () => {
    const output = await converge(stack.edit());

    expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
    expect(await stack.workload()).toMatchObject({ greeting: "hello", revision: "1" });
    expect(await stack.get("/nodepool")).toMatchObject([{ name: "workers", currentNodes: 2, status: "READY" }]);
    expect(output).toContain(" taint ovhkube_kubeconfig_reset.'rotate'");
  });

  step("a saved plan rotates with no private key in state, plan or log", async () => {
    const { deployment } = cloud;
    const [old, before] = [await stack.kubeconfig(), await stack.workload()];
    const log = path.join(deployment.root, "trace.log");
    Object.assign(deployment.env, { TF_LOG: "trace", TF_LOG_PATH: log });
    const plan = await deployment.run("plan", `-replace=${ROTATE}`, "-out=saved.plan");
    await deployment.run("apply", "saved.plan");
    delete deployment.env.TF_LOG;
    delete deployment.env.TF_LOG_PATH;

    expect(plan.output).toMatch(/This plan fires a rotation.*It resets cluster "prod"/);
    expect(cloud.writes()).toEqual([ROTATION]);
    expect(await isAccepted(old)).toBe(false);
    expect(await stack.workload()).toEqual(before);
    expect(await deployment.plannedChanges()).toEqual([]);

    const saved = Object.values(unzipSync(fs.readFileSync(path.join(deployment.directory, "saved.plan"))));
    const texts = [deployment.stateText(), deployment.transcript, fs.readFileSync(log, "latin1")];
    texts.push(...saved.map((bytes) => Buffer.from(bytes).toString("latin1")));
    const fetched = cloud.emulator.calls.filter(({ route, status }) => route === FETCH && status === 200);
    const keys = fetched.map(({ reply }: any) => parse(reply.content).users[0].user["client-key-data"]);
    const needles = keys.flatMap((key) => [key, Buffer.from(key, "base64").toString().split("\n")[2]]);
    expect(needles.length).toBeGreaterThan(0);
    expect(needles.filter((needle) => texts.some((text) => text.includes(needle)))).toEqual([]);
  });

  for (const [greeting, request] of [
    ["a taint", async () => void (await cloud.deployment.run("taint", ROTATE))],
    // every-construct.test.ts also rotates by a trigger while the contents change.
    ...inFullRun([
      "a new trigger value",
      async () => void stack.edit({ rotations: { rotate: { triggers: { leaver: "jo" } } } }),
    ] as const),
  ] as const)
    step(`${greeting} rotates once, while a change to the contents lands`, async () => {
      const [old, before, release] = [await stack.kubeconfig(), await stack.workload(), releaseInState()];
      await request();
      await deploy(stack.edit({ greeting, outputKubeconfig: true }));

      expect(cloud.writes()).toEqual([ROTATION]);
      expect(await isAccepted(old)).toBe(false);
      expect(await isAccepted(cloud.deployment.output("kubeconfig"))).toBe(true);
      expect(await stack.workload()).toEqual({ ...before, greeting });
      expect(releaseInState()).toEqual(release);
      expect(cloud.deployment.transcript).not.toContain("client-key-data");
    });

  step("after a reset from outside, refresh gives a working kubeconfig and no second reset", async () => {
    const before = await stack.workload();
    await cloud.emulator.request("POST", `/kube/${stack.kubeId()}/kubeconfig/reset`);
    await cloud.emulator.settled();
    expect(await isAccepted(cloud.deployment.output("kubeconfig"))).toBe(false);

    // OpenTofu 1.11.5 fails a refresh-only run that has any ephemeral resource.
    await deploy(cloud.deployment, ...(engine === "terraform" ? ["-refresh-only"] : []));

    expect(cloud.writes()).toEqual([]);
    expect(await isAccepted(cloud.deployment.output("kubeconfig"))).toBe(true);
    expect(await stack.workload()).toEqual(before);
  });

  step("renaming the cluster, resizing a pool and tainting the connection touch nothing inside", async () => {
    const before = await stack.workload();
    const connection = Object.keys(JSON.parse(cloud.deployment.configuration()).resource.ovhkube_connection)[0];
    await cloud.deployment.run("taint", `ovhkube_connection.${connection}`);
    await deploy(stack.edit({ cluster: { name: "renamed" }, pool: { desiredNodes: 3 } }));

    expect(cloud.writes()).toEqual(["PUT /kube/{kubeId}", "PUT /kube/{kubeId}/nodepool/{nodePoolId}"]);
    expect(await stack.workload()).toEqual(before);
  });

  step("a tainted full reset wipes once, and the same apply puts the contents back", async () => {
    const handMade = "/api/v1/namespaces/default/configmaps";
    const made = await kubernetesRequest(await stack.kubeconfig(), "POST", handMade, { metadata: { name: "by-hand" } });
    expect(made.status).toBe(201);
    const [id, before] = [stack.kubeId(), await stack.workload()];

    await cloud.deployment.run("taint", "ovhkube_reset.wipe");
    const output = await converge(cloud.deployment);

    expect(output).toMatch(/This plan fires a wipe.*cluster "renamed".*EVERYTHING INSIDE IS LOST/);
    expect(cloud.writes()).toEqual([WIPE]);
    expect((await kubernetesRequest(cloud.deployment.output("kubeconfig"), "GET", `${handMade}/by-hand`)).status).toBe(
      404,
    );
    expect((await stack.workload()).uids.filter((uid) => before.uids.includes(uid))).toEqual([]);
    expect(await stack.get()).toMatchObject({
      id,
      name: "renamed",
      updatePolicy: "NEVER_UPDATE",
      kubeProxyMode: "ipvs",
    });
  });

  step("renaming, removing and adding the resets calls nothing and recreates nothing", async () => {
    const before = await stack.workload();
    await deploy(stack.edit({ rotations: { renamed_rotation: {} }, wipes: { renamed_wipe: {} } }));
    await deploy(stack.edit({ rotations: {}, wipes: {} }));
    await deploy(stack.edit({ rotations: { rotate: {} }, wipes: { wipe: {} } }));

    expect(cloud.writes()).toEqual([]);
    expect(await stack.workload()).toEqual(before);
  });

  // rotation-rules.test.ts and any-cluster.test.ts also replace a cluster that has contents.
  if (isFullRun)
    step("a cluster in another region gets the contents, with no reset", async () => {
      const oldId = stack.kubeId();
      await deploy(stack.edit({ cluster: { region: "SBG5" } }));

      expect(await cloud.emulator.request("GET", "/kube")).toEqual([stack.kubeId()]);
      expect(stack.kubeId()).not.toBe(oldId);
      expect(await stack.workload()).toMatchObject({ revision: "1" });
      expect(cloud.writes().filter((route) => route.endsWith("reset"))).toEqual([]);
    });

  step("a cluster deleted by hand is rebuilt with its contents", async () => {
    await cloud.emulator.request("DELETE", `/kube/${stack.kubeId()}`);
    await cloud.emulator.settled();
    await deploy(cloud.deployment);

    expect(cloud.writes()).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);
    expect(await stack.workload()).toMatchObject({ revision: "1" });
  });

  step("destroy removes the contents, then the pools, then the cluster", async () => {
    const output = await cloud.deployment.destroy();

    const poolGoes = output.search(/ovhkube_node_pool\.\S+ Destroying/);
    expect(poolGoes).toBeGreaterThan(0);
    for (const address of CONTENTS) {
      expect(output.slice(0, poolGoes)).toContain(`${address}: Destruction complete`);
    }
    expect(cloud.writes()).toEqual(["DELETE /kube/{kubeId}/nodepool/{nodePoolId}", "DELETE /kube/{kubeId}"]);
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
  });
});
