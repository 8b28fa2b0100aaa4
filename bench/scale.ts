import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Fleet, ours } from "./support/fleet";
import { ratioRow, type Row } from "./support/row";

const PROBE = join(__dirname, "apps/peak-memory.cjs");

async function planFleet(size: number, rounds: number): Promise<{ ms: number; peakMb: number }> {
  const fleet = await Fleet.start(size);
  try {
    const project = await fleet.manage(ours);
    const peaksFile = join(project.root, "peaks");
    Object.assign(project.env, { NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`, PEAK_MEMORY_FILE: peaksFile });
    const [{ ms }] = await fleet.compare(rounds, project);
    const peaksKib = readFileSync(peaksFile, "utf8").trim().split("\n").map(Number);
    return { ms, peakMb: (Math.max(...peaksKib) * 1024) / 1e6 };
  } finally {
    await fleet.stop();
  }
}

export async function measureScale(): Promise<Row[]> {
  const [few, many] = [await planFleet(200, 3), await planFleet(2_000, 1)];
  return [
    ratioRow("Plan of 2,000 / 200 clusters", many.ms, few.ms, 11),
    {
      measure: "Provider's peak memory at 2,000 clusters",
      figures: `${Math.round(few.peakMb)} MB at 200`,
      result: `${Math.round(many.peakMb)} MB`,
      target: { text: "< 200 MB", met: many.peakMb < 200 },
    },
  ];
}
