import { runApp } from "./support/fresh-node";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 3;

/** Synth of `count` of a kind, against a tenth as many. */
async function growth(measure: string, kind: string, count: number): Promise<Row[]> {
  const synth = (size: number) => () => runApp<number>("synth.mjs", kind, String(size));
  const [manyMs, fewMs] = await medians(ROUNDS, synth(count), synth(count / 10));
  return [ratioRow(measure, manyMs, fewMs, 11)];
}

export function measureSynth(): Promise<Row[]> {
  return growth("Synth of 1,000 / 100 clusters with connections", "clusters", 1_000);
}

/** Each workspace reads hook.env, and has a reaper binding and a site template. */
export function measureWorkspaces(): Promise<Row[]> {
  return growth("Synth of 500 / 50 workspaces", "workspaces", 500);
}
