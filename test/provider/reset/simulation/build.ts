import { execFile } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { build, Plugin } from "esbuild";

import type { PlantedFault } from "./planted-faults";
import type { Observation, Script } from "./script";

const STOOD_IN = ["ovh/kubeconfig", "ovh/api-server", "ovh/operations/wipe-note", "plugin/codec"].map((name) =>
  path.join(__dirname, "../../../../lib", name),
);

export interface Simulation {
  seed?: number;
  histories: number;
  fault?: PlantedFault;
  /** It stops early once this promise is broken. */
  until?: string;
}

const standIns: Plugin = {
  name: "stand-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ resolveDir, path: name }) =>
      STOOD_IN.includes(path.join(resolveDir, name)) ? { path: path.join(__dirname, "stand-ins.ts") } : undefined,
    );
  },
};

/** Runs in a process of its own, since jest's sandbox makes such a loop several times slower. */
async function run(job: object) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "kubecreds-simulation-"));
  const outfile = path.join(folder, "simulation.cjs");
  try {
    const entryPoints = [path.join(__dirname, "main.ts")];
    await build({ entryPoints, outfile, bundle: true, platform: "node", plugins: [standIns] });
    const args = [outfile, JSON.stringify(job)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, env: {} });
    return JSON.parse(stdout);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export const simulate = (simulation: Simulation): Promise<{ totals: Record<string, number>; broken: object }> =>
  run(simulation);

/** What the simulation expects after each event of a script. */
export const predict = (script: Script): Promise<Observation[]> => run(script);
