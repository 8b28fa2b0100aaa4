import { existsSync } from "node:fs";
import { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { audit, type Audit, type Baseline } from "../audit/audit";
import { parseBaseline, renderBaseline } from "../audit/baseline";
import { BLIND_SPOTS, findingLines, renderReport, type Report } from "../audit/report";
import { asciiJson, printable } from "../audit/text";
import { readUserFile, resolveUserPath } from "../core/user-file";
import { addProjectOptions } from "../operations/project";
import { CHECK_FOUND_SOMETHING } from "../operations/project/exit";
import { throughFile } from "../operations/audit/credentials";
import type { Gathered, Options } from "../operations/audit/gathered";
import { listCluster } from "../operations/audit/listing";
import { gatherInProject } from "../operations/audit/project";

const MAX_BASELINE_BYTES = 16 * 2 ** 20;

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

async function run(wanted: string | undefined, options: Options): Promise<void> {
  const { kubeconfig, context, accept } = options;
  if (context && !kubeconfig) throw new Error("--context chooses within a file. Give --kubeconfig too.");
  const given = options.baseline === undefined ? undefined : readBaseline(options.baseline, !accept);
  const isAlone = kubeconfig !== undefined && wanted === undefined && options.stack === undefined;
  const gathered = await (isAlone ? gatherAlone(kubeconfig, context) : gatherInProject(wanted, options));
  const file =
    options.baseline ?? `kubecreds-baseline${isAlone ? "" : `.${gathered.name.replace(/[^\w-]+/g, ".")}`}.yaml`;

  let result = audit({ ...gathered, baseline: given ?? readBaseline(file, false) });
  if (accept) {
    const text = renderBaseline(result.verdicts);
    const baseline = parseBaseline(text, file);
    await writeFileAtomic(resolveUserPath(file), text).catch((cause: NodeJS.ErrnoException) => {
      throw new Error(`Cannot write ${file}: ${cause.code === "ENOENT" ? "its folder does not exist" : cause.code}.`);
    });
    const lines = [
      ...result.findings.flatMap(findingLines),
      `Accepted ${result.findings.length} in ${file}. Review it, and commit it.`,
    ];
    result = audit({ ...gathered, baseline });
    console.error(printable([...lines, ...gathered.warnings].join("\n")));
  }
  const report = reportOf(gathered, result);
  if (options.json) console.log(asciiJson(report, 2));
  else if (!accept || report.findings.length > 0) console.log(renderReport(report));
  if (report.findings.length > 0) process.exitCode = CHECK_FOUND_SOMETHING;
}

function readBaseline(file: string, mustExist: boolean): Baseline | undefined {
  const path = resolveUserPath(file);
  return mustExist || existsSync(path) ? parseBaseline(readUserFile(path, MAX_BASELINE_BYTES), file) : undefined;
}

async function gatherAlone(file: string, context: string | undefined): Promise<Gathered> {
  const { client, kubectlFlags } = throughFile(file, context);
  const { version, objects } = await listCluster(client);
  const unread = "No project was read, so nothing counts as declared. To read the one here, also name the cluster.";
  const warnings = existsSync("cdktf.json") ? [unread] : [];
  return { name: file, host: client.server.host, version, objects, reach: { kubectlFlags }, warnings };
}

function reportOf(gathered: Gathered, { subjects, findings, verdicts, warnings }: Audit): Report {
  const { name, host, version, reach } = gathered;
  const counts = { declared: 0, default: 0, accepted: 0, unexplained: 0 };
  for (const { status } of verdicts) counts[status]++;
  const needsContext = !reach?.kubectlFlags?.length && findings.some(({ command }) => command?.includes("kubectl "));
  const context = `The kubectl commands use your current context. Check first that it is an admin's, at ${host}.`;
  return {
    cluster: { name, host, version },
    auditedAt: new Date().toISOString(),
    settings: gathered.describeSettings?.(verdicts) ?? [],
    subjects,
    findings,
    counts,
    warnings: [...warnings, ...gathered.warnings, ...(needsContext ? [context] : [])],
    blindSpots: BLIND_SPOTS,
  };
}
