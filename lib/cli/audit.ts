import { Command, InvalidArgumentError } from "commander";
import { findingLines, renderReport } from "../audit/report";
import { asciiJson, printable } from "../audit/text";
import { audit, type AuditOptions } from "../operations/audit";
import { CHECK_FOUND_SOMETHING } from "./exit";
import { addProjectOptions, inTerminal } from "./project";
import { addSourceOptions, type SourceFlags, withSource } from "./source";

interface Options extends AuditOptions, SourceFlags {
  readonly json?: boolean;
  readonly verbose?: boolean;
}

export function auditCommand(): Command {
  const command = new Command("audit")
    .description("show who can get into a cluster, and what the project, Kubernetes and the baseline do not explain")
    .argument("[which]", "the cluster's name, id, stack or construct path (default: the only one)")
    .option("--kubeconfig <file>", "sign in with this file; without [which], no project is read")
    .option("--context <name>", "the file's context (default: its current one)")
    .option("--baseline <file>", "what has been accepted (default: kubecreds-baseline.<cluster's path>.yaml)")
    .option("--accept", "write all that is unexplained to the baseline")
    .option("--accept-only <objects...>", "write only these to the baseline, each as KIND/NAMESPACE/NAME or KIND/NAME")
    .option("--since <time>", "also list each account, token Secret and CA that is older than this", parseTime)
    .option("--verbose", "list every grant, and Kubernetes' defaults")
    .option("--json", "print the report as JSON");
  return addProjectOptions(addSourceOptions(command)).action((wanted: string | undefined, options: Options) =>
    run(wanted, options).catch((cause: Error) => {
      throw new Error(printable(cause.message), { cause });
    }),
  );
}

/** A time without a zone would mean something else to each reader, so only a date may lack one. */
function parseTime(text: string): Date {
  const [, day] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/.exec(text) ?? [];
  const time = new Date(text);
  // JavaScript would read 30 February as a day in March.
  const isReal = day && !Number.isNaN(time.getTime()) && new Date(day).toISOString().startsWith(day);
  if (isReal) return time;
  throw new InvalidArgumentError(
    "Give a time with its zone, such as 2026-03-01T14:00:00Z, or a date, which is in UTC.",
  );
}

async function run(cluster: string | undefined, options: Options): Promise<void> {
  const report = await inTerminal(options, (terminal) => audit({ ...withSource(options), ...terminal, cluster }));
  const isAccepting = options.accept || options.acceptOnly;
  if (isAccepting) {
    const { file, newlyAccepted } = report.baseline;
    const done = `Accepted ${newlyAccepted.length} in ${file}. Review it, and commit it.`;
    console.error(printable([...newlyAccepted.flatMap(findingLines), done, ...report.warnings].join("\n")));
  }
  if (options.json) console.log(asciiJson(report, 2));
  else if (!isAccepting || !report.passed) console.log(renderReport(report, options));
  if (!report.passed) process.exitCode = CHECK_FOUND_SOMETHING;
}
