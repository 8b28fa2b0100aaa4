import { Command } from "commander";
import type { ClusterApi } from "../ovh/cluster";
import { messageOf } from "../ovh/errors";
import { type AdminKubeconfig, parseAdminKubeconfig } from "../ovh/kubeconfig";
import type { Cluster } from "../ovh/model";
import { clusterIdsOf, openProject, type ProjectOptions, readEach, serviceNameOption } from "./ovh-project";

const DAY_MS = 86_400_000;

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

const COLUMNS: Record<string, (cluster: ClusterStatus) => string | null | undefined> = {
  NAME: ({ name }) => name,
  ID: ({ id }) => id,
  REGION: ({ region }) => region,
  STATUS: ({ status }) => status,
  VERSION: ({ version }) => version,
  "CA AGE": ({ caIssuedAt }) => caIssuedAt && formatAge(ageMs(new Date(caIssuedAt))),
  "CERTIFICATE EXPIRES": ({ certificateExpiresAt }) => certificateExpiresAt?.slice(0, "YYYY-MM-DD".length),
};

export function statusCommand(): Command {
  return new Command("status")
    .description("list a project's clusters with their status, version, CA age and certificate expiry")
    .addOption(serviceNameOption())
    .option("--json", "print a JSON array instead of a table")
    .action(showStatus);
}

async function showStatus(options: ProjectOptions & { readonly json?: boolean }): Promise<void> {
  const project = openProject(options);
  const clusters = await readEach(await clusterIdsOf(project), (id) => statusOf(project.cluster(id)));
  clusters.sort((a, b) => (a.name ?? "").localeCompare(b.name ?? "") || a.id.localeCompare(b.id));

  if (options.json) console.log(JSON.stringify(clusters, null, 2));
  else console.log(clusters.length > 0 ? table(clusters) : `Project ${project.serviceName} has no cluster.`);
  for (const { id, name, error } of clusters) if (error) console.error(`${name ?? id}: ${error}`);
}

async function statusOf(api: ClusterApi): Promise<ClusterStatus | undefined> {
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
  return {
    id: api.kubeId,
    name: cluster?.name ?? null,
    region: cluster?.region ?? null,
    status: cluster?.status ?? null,
    version: cluster?.version ?? null,
    caFingerprint: kubeconfig?.caFingerprint ?? null,
    caIssuedAt: kubeconfig?.caIssuedAt.toISOString() ?? null,
    caAgeDays: kubeconfig ? Math.floor(ageMs(kubeconfig.caIssuedAt) / DAY_MS) : null,
    certificateExpiresAt: kubeconfig?.expiresAt.toISOString() ?? null,
    error,
  };
}

function ageMs(since: Date): number {
  return Math.max(0, Date.now() - since.getTime());
}

function formatAge(ms: number): string {
  if (ms >= DAY_MS) return `${Math.floor(ms / DAY_MS)}d`;
  const minutes = Math.floor(ms / 60_000);
  return minutes >= 60 ? `${Math.floor(minutes / 60)}h` : `${minutes}m`;
}

function table(clusters: ClusterStatus[]): string {
  const headings = Object.keys(COLUMNS);
  const rows = [headings, ...clusters.map((cluster) => Object.values(COLUMNS).map((cell) => cell(cluster) || "-"))];
  const widths = headings.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join("  "));
  return lines.map((line) => line.trimEnd()).join("\n");
}
