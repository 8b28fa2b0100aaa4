import { TerraformOutput, TerraformStack } from "cdktf";
import { NodePool } from "../../lib";
import { converge, useCloud } from "../support/cloud";
import { NETWORK, SUBNETS } from "../support/full-cluster";
import { mainStack } from "../support/main-stack";

const POOLS = "/kube/{kubeId}/nodepool";
const [CREATE, UPDATE, DELETE] = [`POST ${POOLS}`, `PUT ${POOLS}/{nodePoolId}`, `DELETE ${POOLS}/{nodePoolId}`];

describe("a node pool", () => {
  const cloud = useCloud("terraform", { controlPlanes: false });
  const stack = mainStack(cloud, {
    workload: false,
    rotations: {},
    wipes: {},
    pool: { autoscale: true, desiredNodes: 1, minNodes: 1, maxNodes: 5 },
    more(cluster) {
      const pool = cluster.node.findChild("workers") as NodePool;
      new TerraformOutput(TerraformStack.of(cluster), "nodes", { value: { pool: pool.nodes, cluster: cluster.nodes } });
    },
  });
  const pools = () => stack.get("/nodepool");

  test("lookups of its nodes wait for it to exist", async () => {
    await converge(stack.edit());
    const node = { name: expect.stringMatching(/^workers-node-/), flavor: "b3-8", status: "READY" };
    expect(cloud.deployment.output("nodes")).toMatchObject({ pool: [node], cluster: [node] });
  });

  test("the autoscaler is never fought", async () => {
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

  test("a wrong flavor is refused before anything is deleted, even along with a new cluster", async () => {
    const refusal = /Unavailable flavor.*does not offer "b3-9" now. It offers: .*b3-8/;
    expect(await stack.edit({ pool: { flavorName: "b3-9" } }).refused("apply", "-auto-approve")).toMatch(refusal);
    expect(await stack.edit({ cluster: { region: "SBG5" } }).refused("apply", "-auto-approve")).toMatch(refusal);
    stack.edit({ cluster: { region: "GRA11" } });
    expect(cloud.writes()).toEqual([]);
  });

  test("a new flavor needs a new name, if the name is given", async () => {
    const output = await stack.edit({ pool: { flavorName: "b3-16", name: "workers" } }).refused("plan");
    expect(output).toContain("The new pool needs another name");
  });

  test("the old pool stays until its successor is ready, even across a failed apply", async () => {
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

  test("zones and floating IPs work on the standard plan", async () => {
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
