import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Construct } from "constructs";
import { Cluster, ClusterReset, OvhKubeProvider } from "../../lib";
import { converge, FETCH, useCloud } from "../support/cloud";
import { testedEngines } from "../support/full";
import { Terminal } from "../support/guide";
import { mainStack } from "../support/main-stack";

describe.each(testedEngines)("a protected cluster, on %s", (engine) => {
  const cloud = useCloud(engine, { controlPlanes: false });
  const stack = mainStack(cloud, { workload: false, cluster: { deletionProtection: undefined } });
  const HOW_TO_GO_ON = /The cluster is protected.*To go on, set deletionProtection: false/;

  beforeAll(() => stack.edit().apply());
  afterEach(() => stack.edit({ cluster: { region: "GRA11" } }));

  test("refuses a full reset at plan, and says how to go on", async () => {
    await cloud.deployment.run("taint", "ovhkube_reset.wipe");
    const output = await cloud.deployment.refused("plan");
    await cloud.deployment.run("untaint", "ovhkube_reset.wipe");
    expect(output).toMatch(/A wipe is not allowed.*set allowFullReset: true/);
  });

  test("refuses destroy, taint and replacement at plan", async () => {
    expect(await cloud.deployment.refused("plan", "-destroy")).toMatch(HOW_TO_GO_ON);
    await cloud.deployment.run("taint", "ovhkube_cluster.prod");
    expect(await cloud.deployment.refused("plan")).toMatch(HOW_TO_GO_ON);
    await cloud.deployment.run("untaint", "ovhkube_cluster.prod");
    expect(await stack.edit({ cluster: { region: "SBG5" } }).refused("plan")).toMatch(HOW_TO_GO_ON);
  });

  test("catches a refactor that changes its address, which addressPath then undoes", async () => {
    const nested = (addressPath?: string) =>
      cloud.deployment.synth((scope) => {
        new OvhKubeProvider(scope, "ovh");
        const cluster = new Cluster(new Construct(scope, "platform"), "prod", { region: "GRA11", addressPath });
        cluster.addNodePool("workers", { flavorName: "b3-8", desiredNodes: 2 });
        new ClusterReset(scope, "wipe", { cluster });
      });

    expect(await nested().refused("plan")).toMatch(HOW_TO_GO_ON);
    const changes = await nested("prod").plannedChanges();
    expect(changes.filter((change) => !change.includes("rotate"))).toEqual([]);
  });

  test("a wrong project id is an error, never a lost cluster", async () => {
    const wrong = "0".repeat(32);
    cloud.deployment.env.OVH_CLOUD_PROJECT_SERVICE = wrong;
    const fromEnvironment = await cloud.deployment.refused("plan");
    cloud.deployment.env.OVH_CLOUD_PROJECT_SERVICE = cloud.emulator.serviceName;
    expect(fromEnvironment).toContain(`but OVH_CLOUD_PROJECT_SERVICE is ${wrong}`);

    const unprotected = stack.edit({ cluster: { serviceName: wrong, deletionProtection: false } });
    expect(await unprotected.refused("plan")).toMatch(/Cannot plan ovhkube_cluster.*404/);
    stack.edit({ cluster: { serviceName: undefined } });
  });

  test("goes once the protection is lifted, and nothing was written before that", async () => {
    const writes = cloud.emulator.calls.filter(({ method }) => method !== "GET").map(({ route }) => route);
    expect(writes.filter((route) => route !== FETCH)).toEqual(["POST /kube", "POST /kube/{kubeId}/nodepool"]);

    await converge(stack.edit({ cluster: { deletionProtection: false } }));
    await cloud.deployment.destroy();
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
  });
});

(process.platform === "linux" ? describe : describe.skip)("cdktf destroy of a protected cluster", () => {
  const cloud = useCloud("terraform", { controlPlanes: false });

  test("gives the reason ahead of the plan, whose end cdktf may lose", async () => {
    const { root, env, program } = cloud.deployment;
    await mainStack(cloud, { workload: false, cluster: { deletionProtection: undefined } })
      .edit()
      .apply();
    writeFileSync(join(root, "cdktf.json"), '{"language": "typescript", "app": "true", "sendCrashReports": "false"}');
    const terminal = new Terminal(root, env, { terraform: program });
    const { code, output } = await terminal.attempt("cdktf destroy --skip-synth --auto-approve");

    expect(code).toBe(1);
    expect(output).toMatch(/The cluster is protected[^]*set deletionProtection: false[^]*will be .*destroyed/);
    expect(cloud.writes().filter((route) => route.startsWith("DELETE"))).toEqual([]);
  });
});
