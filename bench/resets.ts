import { Cluster, ClusterReset, KubeconfigReset } from "../lib";
import { Fleet, type Manager, ours } from "./support/fleet";
import { ratioRow, type Row } from "./support/row";

const CLUSTERS = 200;
const ROUNDS = 3;

const withResets: Manager = {
  ...ours,
  declare(stack, names, emulator) {
    ours.declare(stack, names, emulator);
    for (const name of names) {
      const cluster = stack.node.findChild(name) as Cluster;
      new KubeconfigReset(cluster, "rotate", { cluster });
      new ClusterReset(cluster, "wipe", { cluster });
    }
  },
};

export async function measureResets(): Promise<Row[]> {
  const fleet = await Fleet.start(CLUSTERS);
  try {
    const [bare, full] = [await fleet.manage(ours), await fleet.manage(ours)];
    await fleet.extend(full, withResets);
    const [{ ms: fullMs, apiCalls }, { ms: bareMs }] = await fleet.compare(ROUNDS, full, bare);
    return [
      ratioRow("Plan of 200 clusters with both resets / without", fullMs, bareMs, 3),
      {
        measure: "API calls per cluster with both resets",
        figures: `${apiCalls} calls`,
        result: (apiCalls / CLUSTERS).toFixed(1),
      },
    ];
  } finally {
    await fleet.stop();
  }
}
