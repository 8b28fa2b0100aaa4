// Records what this release promises to keep: `npm run record-release`.
import * as fs from "node:fs";
import * as path from "node:path";
import { type Emulator, type EmulatorOptions, startEmulator } from "../../lib/emulator";
import { version } from "../../package.json";
import { Deployment } from "../support/deployment";
import { recordInterface, writeLines } from "./record-interface";
import { CommandUser, recordStoredFiles } from "./stored-files";
import { currentSurface, synthReleasedStack } from "./subject";

const ROOT = path.join(__dirname, "../..");

async function inCloud(options: EmulatorOptions, work: (emulator: Emulator, deployment: Deployment) => Promise<void>) {
  const emulator = await startEmulator(options);
  const deployment = await Deployment.create("terraform", { ...emulator.env, OVHKUBE_SETTLE_TIME: "4s" });
  try {
    await work(emulator, deployment);
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}

async function recordInto(folder: string) {
  await recordInterface(ROOT, folder);
  writeLines(path.join(folder, "surface.txt"), currentSurface());
  await inCloud({ controlPlanes: false }, async (emulator, deployment) => {
    await synthReleasedStack(deployment, "0").apply();
    await synthReleasedStack(deployment).apply();
    await deployment.apply("-refresh-only");
    const state = deployment.stateText().replaceAll(emulator.serviceName, "PROJECT");
    fs.writeFileSync(path.join(folder, "state.json"), state);
  });
  await inCloud({ workloads: false }, async (emulator, deployment) => {
    await recordStoredFiles(await CommandUser.deploy({ emulator, deployment }, ROOT), folder);
  });
}

const folder = path.join(__dirname, version);
if (fs.existsSync(folder)) throw new Error(`${version} is recorded already. Set a new version in .projenrc.ts.`);
fs.mkdirSync(folder);
recordInto(folder).catch((error: unknown) => {
  // Half a record would stop the next attempt.
  fs.rmSync(folder, { recursive: true });
  throw error;
});
