import { runApp } from "./support/fresh-node";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const ROUNDS = 3;

/** Each workspace reads hook.env, and has a reaper binding and a site template. */
export async function measureWorkspaces(): Promise<Row[]> {
  const synth = (count: number) => () => runApp<number>("synth.mjs", "workspaces", String(count));
  const [manyMs, fewMs] = await medians(ROUNDS, synth(500), synth(50));
  return [ratioRow("Synth of 500 / 50 workspaces", manyMs, fewMs, 11)];
}
