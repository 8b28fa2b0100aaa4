import { Behaviour, behaviourSwitches } from "../../lib/emulator";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { contractViolations } from "../support/contract";
import { expectEditedCluster, synthFullCluster, timesDone } from "../support/full-cluster";
import { testWithReference } from "../support/reference";

// Round n gives every switch its nth value, so that a few rounds meet every setting of every switch.
const rounds = Math.max(...Object.values(behaviourSwitches).map((values) => values.length));
const behaviourOf = (round: number) =>
  Object.fromEntries(Object.entries(behaviourSwitches).map(([name, values]) => [name, values[round % values.length]]));

describe.each([...Array(rounds).keys()])("with every unconfirmed switch at its value %d", (round) => {
  const behaviour = behaviourOf(round) as Behaviour;
  const cloud = useCloud(round % 2 ? "tofu" : "terraform", { controlPlanes: false, behaviour });
  const nodeIds = async () => {
    const { id } = cloud.deployment.attributes("ovhkube_cluster.prod");
    return (await cloud.emulator.request<any[]>("GET", `/kube/${id}/node`)).map((node) => node.instanceId).sort();
  };

  test("a cluster is created, edited and rotated", async () => {
    await converge(synthFullCluster(cloud.deployment));
    await converge(synthFullCluster(cloud.deployment, { edited: true, rotation: "1" }));

    expect(timesDone(cloud.emulator, ROTATION)).toBe(1);
    await expectEditedCluster(cloud.emulator, cloud.deployment);
  });

  test.each(["reinstall", "delete"])("a full reset under %s restores all, restrictions first", async (policy) => {
    const before = await nodeIds();
    await converge(
      synthFullCluster(cloud.deployment, { edited: true, rotation: "1", wipe: policy, workerNodesPolicy: policy }),
    );

    expect(cloud.writes().slice(0, 2)).toEqual([WIPE, "PUT /kube/{kubeId}/ipRestrictions"]);
    expect(
      cloud
        .writes()
        .slice(1)
        .filter((route) => route.startsWith("DELETE") || route.endsWith("reset")),
    ).toEqual([]);
    await expectEditedCluster(cloud.emulator, cloud.deployment);
    expect((await nodeIds()).filter((id) => before.includes(id))).toEqual(policy === "reinstall" ? before : []);
  });

  test("it is destroyed", async () => {
    await cloud.deployment.destroy();
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
  });

  testWithReference("every request and reply followed OVH's published schema", () => {
    expect(contractViolations(cloud.emulator.calls)).toEqual([]);
  });
});
