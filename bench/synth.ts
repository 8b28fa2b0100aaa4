import { runApp } from "./support/fresh-node";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 3;

export async function measureSynth(): Promise<Row[]> {
  const synth = (count: number) => () => runApp<number>("synth.mjs", "clusters", String(count));
  const [manyMs, fewMs] = await medians(ROUNDS, synth(1_000), synth(100));
  return [ratioRow("Synth of 1,000 / 100 clusters with connections", manyMs, fewMs, 11)];
}
