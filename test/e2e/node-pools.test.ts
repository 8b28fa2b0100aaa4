import { TerraformOutput, TerraformStack } from "cdktf";
import { NodePool } from "../../lib";
import { converge, useCloud } from "../support/cloud";
import { Engine } from "../support/deployment";
import { testedEngines } from "../support/full";
import { NETWORK, SUBNETS } from "../support/full-cluster";
import { mainStack, Settings } from "../support/main-stack";

const POOLS = "/kube/{kubeId}/nodepool";
const [CREATE, UPDATE, DELETE] = [`POST ${POOLS}`, `PUT ${POOLS}/{nodePoolId}`, `DELETE ${POOLS}/{nodePoolId}`];

/** A deployed cluster with one autoscaled pool, for the one test of a `describe`. */
function useDeployedPool(engine: Engine = "terraform", settings: Partial<Settings> = {}) {
  const cloud = useCloud(engine, { controlPlanes: false });
  const pool = { autoscale: true, desiredNodes: 1, minNodes: 1, maxNodes: 5 };
  const stack = mainStack(cloud, { workload: false, rotations: {}, wipes: {}, pool, ...settings });
  beforeAll(() => stack.edit().apply());
  return { cloud, stack, pools: () => stack.get("/nodepool") };
}

describe("an autoscaled pool", () => {
  const { cloud, stack, pools } = useDeployedPool("terraform", {
    more(cluster) {
      const pool = cluster.node.findChild("workers") as NodePool;
      new TerraformOutput(TerraformStack.of(cluster), "nodes", { value: { pool: pool.nodes, cluster: cluster.nodes } });
    },
  });

  test("lists its nodes from the first apply, and its autoscaler is never fought", async () => {
    const node = { name: expect.stringMatching(/^workers-node-/), flavor: "b3-8", status: "READY" };
    expect(cloud.deployment.output("nodes")).toMatchObject({ pool: [node], cluster: [node] });
    await cloud.emulator.autoscale(stack.kubeId(), (await pools())[0].id, 4);
    expect(await cloud.deployment.plannedChanges()).toEqual([]);

    const template = {
      metadata: { labels: { role: "web" }, annotations: { "Team_Name/note": "${x} $${y} %{z}" } },
      spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] },
    };
    await converge(stack.edit({ pool: { template } }));
    expect(Object.keys(cloud.bodyOf(UPDATE))).toEqual(["template"]);
    expect(await pools()).toMatchObject([{ desiredNodes: 4, template }]);

    await converge(stack.edit({ pool: { maxNodes: 3, template: undefined } }));
    expect(await pools()).toMatchObject([{ desiredNodes: 3, maxNodes: 3, template: { spec: { taints: [] } } }]);
    expect(cloud.writes()).toEqual([UPDATE, UPDATE]);
  });
});

describe.each(testedEngines)("settings that are deleted from the code, on %s", (engine) => {
  const customizationKubeProxy = { ipvs: { scheduler: "lc", tcpTimeout: "PT45S" } };
  const cluster = { version: "1.34", updatePolicy: "NEVER_UPDATE", customizationKubeProxy };
  const { cloud, stack, pools } = useDeployedPool(engine, { cluster });

  test("return to their defaults, or the plan says that they stay", async () => {
    const output = await converge(
      stack.edit({
        cluster: { version: undefined, updatePolicy: undefined, customizationKubeProxy: { ipvs: { scheduler: "lc" } } },
        pool: { autoscale: undefined, minNodes: undefined, maxNodes: undefined, desiredNodes: 3 },
      }),
    );

    expect(await pools()).toMatchObject([{ autoscale: false, currentNodes: 3, minNodes: 0, maxNodes: 100 }]);
    const { updatePolicy, version, customization } = await stack.get();
    expect([updatePolicy, version]).toEqual(["ALWAYS_UPDATE", "1.34.1"]);
    expect(customization.kubeProxy.ipvs).toEqual({ scheduler: "lc" });
    expect(output).toContain('version stays "1.34"');
    expect((await cloud.deployment.run("plan")).output).not.toContain("Warning");
  });
});

describe("a change of flavor", () => {
  const { cloud, stack, pools } = useDeployedPool();

  test("is checked at plan, and the old pool stays until its successor is ready, even across a failed apply", async () => {
    const refusal = /Unavailable flavor.*does not offer "b3-9" now. It offers: .*b3-8/;
    expect(await stack.edit({ pool: { flavorName: "b3-9" } }).refused("apply", "-auto-approve")).toMatch(refusal);
    expect(await stack.edit({ cluster: { region: "SBG5" } }).refused("apply", "-auto-approve")).toMatch(refusal);
    const sameName = stack.edit({ cluster: { region: "GRA11" }, pool: { flavorName: "b3-16", name: "workers" } });
    expect(await sameName.refused("plan")).toContain("The new pool needs another name");
    expect(cloud.writes()).toEqual([]);

    await cloud.emulator.autoscale(stack.kubeId(), (await pools())[0].id, 3);
    cloud.emulator.injectFault({ kind: "errorStatus", route: CREATE, endStatus: "USER_QUOTA_ERROR" });
    const output = await stack.edit({ pool: { name: undefined } }).refused("apply", "-auto-approve");
    expect(output).toMatch(/A node pool will be replaced.*USER_QUOTA_ERROR/);
    expect((await pools()).map((pool: any) => pool.flavor)).toEqual(["b3-8", "b3-16"]);

    cloud.emulator.clearFaults();
    await converge(cloud.deployment);
    expect(cloud.writes()).toEqual([CREATE, DELETE]);
    expect(await pools()).toMatchObject([
      { flavor: "b3-16", name: expect.stringMatching(/^workers-/), currentNodes: 3 },
    ]);
  });
});

describe("a pool that is scaling", () => {
  const { cloud, stack, pools } = useDeployedPool();

  test("is destroyed when it has finished, and Terraform's log says what the wait is for", async () => {
    const hold = cloud.emulator.holdOperation(UPDATE);
    await cloud.emulator.request("PUT", `/kube/${stack.kubeId()}/nodepool/${(await pools())[0].id}`, {
      desiredNodes: 3,
    });
    cloud.deployment.env.TF_LOG_PROVIDER = "INFO";
    const { child, finished } = cloud.deployment.start("destroy", "-auto-approve");
    child.stderr!.on("data", (text) => text.includes("Waiting for OVH to accept") && hold.release());

    const { code, output } = await finished;
    expect(output).toMatch(/\[INFO\] provider\S+ .*Last seen: the cluster is READY, and the pool is UPSCALING/);
    expect([code, await cloud.emulator.request("GET", "/kube")]).toEqual([0, []]);
  });
});

describe("a move to the standard plan", () => {
  const { stack, pools } = useDeployedPool();

  test("gives the pool its zone and floating IPs", async () => {
    const network = { privateNetworkId: NETWORK, nodesSubnetId: SUBNETS[0] };
    await converge(
      stack.edit({
        cluster: {
          region: "EU-WEST-PAR",
          plan: "standard",
          ...network,
          ipAllocationPolicy: { podsIpv4Cidr: "10.8.0.0/16" },
        },
        pool: { availabilityZones: ["eu-west-par-b"], attachFloatingIps: { enabled: true } },
      }),
    );
    expect(await pools()).toMatchObject([
      { availabilityZones: ["eu-west-par-b"], attachFloatingIps: { enabled: true } },
    ]);
    expect(await stack.get()).toMatchObject({ plan: "standard", ipAllocationPolicy: { podsIpv4Cidr: "10.8.0.0/16" } });
  });
});
