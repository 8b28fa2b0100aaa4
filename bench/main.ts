// Runs the measures that the arguments name, or else all, and prints the table of docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpus, loadavg, totalmem } from "node:os";
import { findProgram } from "../lib/emulator";
import { measureAudit } from "./audit";
import { measureExec, measureStatus } from "./commands";
import { measureEmulator } from "./emulator";
import { measureExample } from "./example";
import { measureFetches } from "./fetches";
import { measureLaunch } from "./launch";
import { measureLoad } from "./load";
import { measureLockout } from "./lockout";
import { measureManifests } from "./manifests";
import { measurePlan } from "./plan";
import { measureResets } from "./resets";
import { measureDirectRotation, measureRotate } from "./rotate";
import { measureScale } from "./scale";
import { measureStandalone } from "./standalone";
import { duration, type Row, table } from "./support/row";
import { measureSynth, measureWorkspaces } from "./synth";
import { measureWaiting } from "./waiting";

const measures: Record<string, () => Row[] | Promise<Row[]>> = {
  launch: measureLaunch,
  standalone: measureStandalone,
  example: measureExample,
  plan: measurePlan,
  resets: measureResets,
  scale: measureScale,
  manifests: measureManifests,
  fetches: measureFetches,
  waiting: measureWaiting,
  rotate: measureRotate,
  direct: measureDirectRotation,
  exec: measureExec,
  status: measureStatus,
  audit: measureAudit,
  lockout: measureLockout,
  load: measureLoad,
  synth: measureSynth,
  workspaces: measureWorkspaces,
  emulator: measureEmulator,
};

async function describeMachine(): Promise<string> {
  const env = { CHECKPOINT_DISABLE: "1" };
  const versions = execFileSync(await findProgram("terraform"), ["version", "-json"], { env, encoding: "utf8" });
  return (
    `Measured on ${cpus().length} cores (${cpus()[0].model}) with ${Math.round(totalmem() / 2 ** 30)} GiB, ` +
    `${process.platform} ${process.arch}, Node ${process.versions.node} and ` +
    `Terraform ${JSON.parse(versions).terraform_version}, starting at a load average of ${loadavg()[0].toFixed(1)}.`
  );
}

async function main(names: string[]): Promise<void> {
  const unknown = names.find((name) => !Object.hasOwn(measures, name));
  if (unknown !== undefined) {
    console.error(`There is no measure "${unknown}". Choose among ${Object.keys(measures).join(", ")}.`);
    process.exit(2);
  }
  const machine = await describeMachine();
  const rows: Row[] = [];
  for (const name of names.length > 0 ? names : Object.keys(measures)) {
    const start = performance.now();
    try {
      rows.push(...(await measures[name]()));
    } catch (error) {
      // The other measures take minutes, and are still worth printing.
      console.error(`${name} failed:`, error);
      process.exitCode = 1;
    }
    console.error(`${name} took ${duration(performance.now() - start)}`);
  }
  console.log(`\n${table(rows)}\n\n${machine}`);
  if (rows.some(({ target }) => target?.met === false)) process.exitCode = 1;
}

void main(process.argv.slice(2));
