import { Behaviour, behaviourSwitches } from "../../lib/emulator";
import { converge, ROTATION, useCloud, WIPE } from "../support/cloud";
import { contractViolations } from "../support/contract";
import { isFullRun } from "../support/full";
import { expectEditedCluster, synthFullCluster, timesDone } from "../support/full-cluster";
import { testWithReference } from "../support/reference";

// Round n gives every switch its nth value, so that a few rounds meet every setting of every switch.
const rounds = Math.max(...Object.values(behaviourSwitches).map((values) => values.length));
const behaviourOf = (round: number) =>
  Object.fromEntries(Object.entries(behaviourSwitches).map(([name, values]) => [name, values[round % values.length]]));

// Round 0 has the defaults, on which every other test runs.
const playedRounds = [...Array(rounds).keys()].slice(isFullRun ? 0 : 1);

describe.each(playedRounds)("with every unconfirmed switch at its value %d", (round) => {
  const behaviour = behaviourOf(round) as Behaviour;
  const cloud = useCloud(round % 2 ? "tofu" : "terraform", { controlPlanes: false, behaviour });
  const nodeIds = async () => {
    const { id } = cloud.deployment.attributes("ovhkube_cluster.prod");
    return (await cloud.emulator.request<any[]>("GET", `/kube/${id}/node`)).map((node) => node.instanceId).sort();
  };

  async function wipeAndRestore(policy: string) {
    const before = await nodeIds();
    cloud.forgetCalls();
    await converge(
      synthFullCluster(cloud.deployment, { edited: true, rotation: "1", wipe: policy, workerNodesPolicy: policy }),
    );

    const [first, second, ...rest] = cloud.writes();
    expect([first, second]).toEqual([WIPE, "PUT /kube/{kubeId}/ipRestrictions"]);
    expect(rest.filter((route) => route.startsWith("DELETE") || route.endsWith("reset"))).toEqual([]);
    await expectEditedCluster(cloud.emulator, cloud.deployment);
    expect((await nodeIds()).filter((id) => before.includes(id))).toEqual(policy === "reinstall" ? before : []);
  }

  let story: Promise<void> | undefined;
  async function wholeLife() {
    await converge(synthFullCluster(cloud.deployment));
    await converge(synthFullCluster(cloud.deployment, { edited: true, rotation: "1" }));
    expect(timesDone(cloud.emulator, ROTATION)).toBe(1);
    await expectEditedCluster(cloud.emulator, cloud.deployment);

    await wipeAndRestore("reinstall");
    await wipeAndRestore("delete");
    await cloud.deployment.destroy();
  }

  test("a cluster is created, edited, rotated, wiped and restored under each policy, and destroyed", async () => {
    await (story ??= wholeLife());
    expect(await cloud.emulator.request("GET", "/kube")).toEqual([]);
  });

  testWithReference("every request and reply follows OVH's published schema", async () => {
    await (story ??= wholeLife());
    expect(contractViolations(cloud.emulator.calls)).toEqual([]);
  });
});
