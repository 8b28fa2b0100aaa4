import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { build, Plugin } from "esbuild";

import type { Observation, Script } from "./script";

const STOOD_IN = /(\/ovh\/(kubeconfig|api-server)|\/wipe-note|^\.\/codec)$/;

export interface Simulation {
  seed?: number;
  histories: number;
  /** Pieces of the provider's source to take out, each with what goes in its place. */
  edits?: [file: string, from: string, to: string][];
  wiring?: "no-witness";
}

const standIns = (edits: Simulation["edits"] = []): Plugin => ({
  name: "stand-ins",
  setup(bundler) {
    bundler.onResolve({ filter: STOOD_IN }, () => ({ path: path.join(__dirname, "stand-ins.ts") }));
    bundler.onLoad({ filter: /lib\/provider\// }, ({ path: file }) => {
      let contents = fs.readFileSync(file, "utf8");
      for (const [, from, to] of edits.filter(([name]) => file.endsWith(name))) {
        if (!contents.includes(from)) throw new Error(`${file} no longer holds: ${from}`);
        contents = contents.replace(from, to);
      }
      return { contents, loader: "ts" };
    });
  },
});

/** Runs in a process of its own, since jest's sandbox makes such a loop several times slower. */
async function run(job: object, edits?: Simulation["edits"]) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-simulation-"));
  const outfile = path.join(folder, "simulation.cjs");
  try {
    const entryPoints = [path.join(__dirname, "main.ts")];
    await build({ entryPoints, outfile, bundle: true, platform: "node", plugins: [standIns(edits)] });
    const args = [outfile, JSON.stringify(job)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, env: {} });
    return JSON.parse(stdout);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export const simulate = (simulation: Simulation): Promise<{ totals: Record<string, number>; broken: object }> =>
  run(simulation, simulation.edits);

/** What the simulation expects after each event of a script. */
export const predict = (script: Script): Promise<Observation[]> => run(script);
