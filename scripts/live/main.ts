// `npm run test:live`: reports which assumptions about OVH's API hold, from one small cluster in a real project.
import { Command } from "commander";
import { addOvhOptions, type OvhOptions } from "../../lib/cli/ovh-project";
import { Interruption } from "../../lib/cli/interruption";
import { loadConfiguration } from "../../lib/ovh/configuration";
import { durationMs, durationProblem } from "../../lib/rules/duration";
import { formatFindings } from "./findings";
import { LiveRun } from "./run";

interface Options extends OvhOptions {
  readonly acceptCost?: boolean;
  readonly region: string;
  readonly flavor: string;
  readonly settleTime: string;
  readonly json?: boolean;
}

async function main(options: Options, interruption: Interruption): Promise<void> {
  const { serviceName, region, flavor, settleTime } = options;
  console.error(
    `This run costs money. It creates a cluster on the free plan in ${region}, with one ${flavor} node at a time, ` +
      "resets it three times and deletes it.\nOVH bills each node by the hour begun. Allow for two hours and three " +
      "node-hours: the rate is in OVH's Public Cloud price list.\n",
  );
  if (!options.acceptCost) throw new Error('Nothing was sent. To go on, run "npm run test:live -- --accept-cost".');
  if (!serviceName) throw new Error("No project is named. Give --service-name, or set OVH_CLOUD_PROJECT_SERVICE.");
  const problem = durationProblem(settleTime);
  if (problem) throw new Error(`--settle-time ${problem}.`);

  const configuration = loadConfiguration({ profile: options.profile });
  for (const warning of configuration.warnings) console.error(`warning: ${warning}`);
  console.error(`Using project ${serviceName} at ${configuration.baseUrl}`);
  interruption.signal.addEventListener("abort", () =>
    console.error("\nStopping. Please wait until the cluster is deleted."),
  );
  const report = await new LiveRun({
    ...{ configuration, serviceName, region, flavor },
    settleMs: durationMs(settleTime),
    signal: interruption.signal,
    log: console.error,
  }).run();

  console.log(options.json ? JSON.stringify(report, null, 2) : `\n${formatFindings(report.findings)}`);
  for (const text of report.problems) console.error(`error: ${text}`);
  if (report.problems.length > 0 || report.findings.some(({ verdict }) => verdict === "unforeseen"))
    process.exitCode = 1;
}

// A closed terminal or pipe must not end the run before it has deleted the cluster.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

addOvhOptions(new Command("npm run test:live --"))
  .description("report which assumptions about OVH's API hold, from one small cluster in a real project")
  .option("--accept-cost", "create the cluster and its node, which OVH bills")
  .option("--region <name>", "where to create the cluster", "GRA11")
  .option("--flavor <name>", "the node's flavor", "b3-8")
  .option("--settle-time <duration>", "how long a status may take to leave READY", "1m")
  .option("--json", "print the report as JSON")
  .action((options: Options) => Interruption.during((interruption) => main(options, interruption)))
  .parseAsync()
  .catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
