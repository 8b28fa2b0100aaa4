import { Fleet, ours, peer } from "./support/fleet";
import { ratioRow, type Row } from "./support/row";

const CLUSTERS = 200;
const ROUNDS = 3;

export async function measurePlan(): Promise<Row[]> {
  const fleet = await Fleet.start(CLUSTERS);
  try {
    const [ourProject, peerProject] = [await fleet.manage(ours), await fleet.manage(peer)];
    const [{ ms: ourMs, apiCalls }, { ms: peerMs, apiCalls: peerCalls }] = await fleet.compare(
      ROUNDS,
      ourProject,
      peerProject,
    );
    return [
      ratioRow("Plan of 200 clusters / the same with `restapi`", ourMs, peerMs, 1),
      {
        measure: "API calls per cluster in that plan",
        figures: `${apiCalls} calls (\`restapi\`: ${peerCalls})`,
        result: String(apiCalls / CLUSTERS),
        target: { text: "1", met: apiCalls === CLUSTERS },
      },
    ];
  } finally {
    await fleet.stop();
  }
}
