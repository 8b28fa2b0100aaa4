import { Command } from "commander";
import { findingLines, renderReport } from "../audit/report";
import { asciiJson, printable } from "../audit/text";
import { audit, type AuditOptions } from "../operations/audit";
import { addProjectOptions } from "../operations/project";
import { CHECK_FOUND_SOMETHING } from "../operations/project/exit";

interface Options extends AuditOptions {
  readonly json?: boolean;
}

export function auditCommand(): Command {
  const command = new Command("audit")
    .description("show who can get into a cluster, and what the project, Kubernetes and the baseline do not explain")
    .argument("[which]", "the cluster's name, id, stack or construct path (default: the only one)")
    .option("--kubeconfig <file>", "sign in with this file; without [which], no project is read")
    .option("--context <name>", "the file's context (default: its current one)")
    .option("--baseline <file>", "what has been accepted (default: kubecreds-baseline.<cluster's path>.yaml)")
    .option("--accept", "write all that is unexplained to the baseline")
    .option("--json", "print the report as JSON");
  return addProjectOptions(command).action((wanted: string | undefined, options: Options) =>
    run(wanted, options).catch((cause: Error) => {
      throw new Error(printable(cause.message), { cause });
    }),
  );
}

async function run(cluster: string | undefined, options: Options): Promise<void> {
  const report = await audit({ ...options, cluster });
  if (options.accept) {
    const { file, newlyAccepted } = report.baseline;
    const done = `Accepted ${newlyAccepted.length} in ${file}. Review it, and commit it.`;
    console.error(printable([...newlyAccepted.flatMap(findingLines), done, ...report.warnings].join("\n")));
  }
  if (options.json) console.log(asciiJson(report, 2));
  else if (!options.accept || !report.passed) console.log(renderReport(report));
  if (!report.passed) process.exitCode = CHECK_FOUND_SOMETHING;
}
