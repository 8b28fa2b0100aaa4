import { Command } from "commander";
import type { ClusterApi } from "../ovh/cluster";
import { messageOf } from "../ovh/errors";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../ovh/kubeconfig";
import { type Cluster, isFailedStatus } from "../ovh/model";
import { clusterIdsOf, readEach } from "../ovh/project";
import { caAgeMs } from "../rules/schedule";
import { durationOption } from "./duration-option";
import { CHECK_FOUND_SOMETHING } from "./exit";
import { addOvhOptions, openProject, type OvhOptions } from "./ovh-project";
import { columns } from "./text";

const DAY_MS = 86_400_000;

const HELP = `
Examples:
  kubecreds status                 a table of the project's clusters
  kubecreds status --json          the same, for a script
  kubecreds status --max-age 90d   a check for a monitoring job

Exit statuses:
  0  done
  1  failed: the list of clusters, or OVH's clock, could not be read
  3  with --max-age: a CA is older, or a cluster is in error or cannot be read`;

interface StatusOptions extends OvhOptions {
  readonly json?: boolean;
  readonly maxAge?: number;
}

/** One element of the `--json` output. What could not be read is null, and `error` says why. */
interface ClusterStatus {
  readonly id: string;
  readonly name: string | null;
  readonly region: string | null;
  readonly status: string | null;
  readonly version: string | null;
  readonly caFingerprint: string | null;
  readonly caIssuedAt: string | null;
  readonly caAgeDays: number | null;
  readonly certificateExpiresAt: string | null;
  readonly error: string | null;
}

/** The JSON gives the CA's age in days only. */
type Row = ClusterStatus & { readonly ageMs?: number };

const COLUMNS: Record<string, (cluster: Row) => string | null | undefined> = {
  NAME: ({ name }) => name,
  ID: ({ id }) => id,
  REGION: ({ region }) => region,
  STATUS: ({ status }) => status,
  VERSION: ({ version }) => version,
  "CA AGE": ({ ageMs }) => (ageMs === undefined ? null : formatAge(ageMs)),
  "CERTIFICATE EXPIRES": ({ certificateExpiresAt }) => certificateExpiresAt?.slice(0, "YYYY-MM-DD".length),
};

export function statusCommand(): Command {
  return addOvhOptions(new Command("status"))
    .description("list a project's clusters with their status, version, CA age and certificate expiry")
    .option("--json", "print a JSON array instead of a table")
    .addOption(
      durationOption(
        "--max-age <duration>",
        "exit with 3 if a CA is older, or a cluster is in error or cannot be read",
      ),
    )
    .addHelpText("after", HELP)
    .action(showStatus);
}

async function showStatus(options: StatusOptions): Promise<void> {
  const project = openProject(options);
  const ids = await clusterIdsOf(project);
  const now = ids.length > 0 ? await timeAtOvh(project.cluster(ids[0]), options) : NaN;
  const clusters = await readEach(ids, (id) => statusOf(project.cluster(id), now));
  clusters.sort((a, b) => (a.name ?? "").localeCompare(b.name ?? "") || a.id.localeCompare(b.id));

  const statuses = clusters.map(({ ageMs, ...status }): ClusterStatus => status);
  if (options.json) console.log(JSON.stringify(statuses, null, 2));
  else console.log(clusters.length > 0 ? table(clusters) : `Project ${project.serviceName} has no cluster.`);
  for (const cluster of clusters) {
    const problems = problemsOf(cluster, options.maxAge);
    for (const problem of problems) console.error(`${cluster.name ?? cluster.id}: ${problem}`);
    if (problems.length > 0 && options.maxAge !== undefined) process.exitCode = CHECK_FOUND_SOMETHING;
  }
}

/** OVH dates the CAs, so its clock gives their age. A check must not pass on any other. */
async function timeAtOvh(api: ClusterApi, { maxAge }: StatusOptions): Promise<number> {
  try {
    return await api.now();
  } catch (error) {
    if (maxAge !== undefined) throw error;
    console.error(`warning: ages go by this machine's clock. ${messageOf(error)}`);
    return Date.now();
  }
}

function problemsOf({ error, status, ageMs }: Row, maxAge?: number): string[] {
  const problems = error ? [error] : [];
  if (maxAge === undefined) return problems;
  if (status && isFailedStatus(status)) problems.push(`its status is ${status}.`);
  if (ageMs !== undefined && ageMs > maxAge) {
    problems.push(`its CA is ${formatAge(ageMs)} old, which is over --max-age. Run "kubecreds rotate".`);
  }
  return problems;
}

async function statusOf(api: ClusterApi, now: number): Promise<Row | undefined> {
  let cluster: Cluster | undefined;
  let kubeconfig: AdminKubeconfig | undefined;
  let error: string | null = null;
  try {
    cluster = await api.find();
    if (!cluster) return undefined;
    kubeconfig = parseAdminKubeconfig(await api.fetchKubeconfig());
  } catch (failure) {
    error = messageOf(failure);
  }
  const ageMs = cluster && kubeconfig && caAgeMs(kubeconfig, cluster, now);
  return {
    ageMs,
    id: api.kubeId,
    name: cluster?.name ?? null,
    region: cluster?.region ?? null,
    status: cluster?.status ?? null,
    version: cluster?.version ?? null,
    caFingerprint: kubeconfig?.caFingerprint ?? null,
    caIssuedAt: kubeconfig?.caIssuedAt.toISOString() ?? null,
    caAgeDays: ageMs === undefined ? null : Math.floor(ageMs / DAY_MS),
    certificateExpiresAt: kubeconfig?.expiresAt.toISOString() ?? null,
    error,
  };
}

function formatAge(ms: number): string {
  if (ms >= DAY_MS) return `${Math.floor(ms / DAY_MS)}d`;
  const minutes = Math.floor(ms / 60_000);
  return minutes >= 60 ? `${Math.floor(minutes / 60)}h` : `${minutes}m`;
}

function table(clusters: Row[]): string {
  const headings = Object.keys(COLUMNS);
  const rows = [headings, ...clusters.map((cluster) => Object.values(COLUMNS).map((cell) => cell(cluster) || "-"))];
  return columns(rows);
}
