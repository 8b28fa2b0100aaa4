// Records what this release promises to keep: `npm run record-release`.
import * as fs from "node:fs";
import * as path from "node:path";
import { startEmulator } from "../../lib/emulator";
import { version } from "../../package.json";
import { Deployment } from "../support/deployment";
import { recordInterface, writeLines } from "./record-interface";
import { currentSurface, synthReleasedStack } from "./subject";

async function record() {
  const emulator = await startEmulator({ controlPlanes: false });
  const deployment = await Deployment.create("terraform", { ...emulator.env, OVHKUBE_SETTLE_TIME: "4s" });
  try {
    await synthReleasedStack(deployment, "0").apply();
    await synthReleasedStack(deployment).apply();
    await deployment.apply("-refresh-only");

    // Fails if the folder exists: a record is never rewritten.
    const folder = path.join(__dirname, version);
    fs.mkdirSync(folder);
    await recordInterface(path.join(__dirname, "../.."), folder);
    writeLines(path.join(folder, "surface.txt"), currentSurface());
    fs.writeFileSync(
      path.join(folder, "state.json"),
      deployment.stateText().replaceAll(emulator.serviceName, "PROJECT"),
    );
  } finally {
    await emulator.stop();
    deployment.remove();
  }
}

void record();
