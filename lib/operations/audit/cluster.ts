import { audit } from "../../audit/audit";
import { renderBaseline } from "../../audit/baseline";
import { type AuditReport, BLIND_SPOTS } from "../../audit/report";
import type { KubeClient } from "../../kube/client";
import type { ClusterApi } from "../../ovh/cluster";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import { baselineFileOf, readBaseline, writeBaseline } from "./baseline-file";
import { declarationsOf, type DeployedState } from "./declarations";
import { listCluster } from "./listing";
import { readSettings } from "./settings";

/** A cluster to audit, and what is declared in it. */
export interface AuditedCluster {
  /** For the report. */
  readonly name: string;
  readonly client: KubeClient;
  /** What makes kubectl reach the same cluster, for the commands in the report. @default - the current context */
  readonly kubectlFlags?: string[];
  /** @default - OVH's settings are not examined */
  readonly ovh?: { readonly api: ClusterApi; readonly admin: AdminKubeconfig };
  /** @default - nothing is declared */
  readonly states?: DeployedState[];
  /** The baseline to use if the options name none. It need not exist. @default "kubecreds-baseline.yaml" */
  readonly defaultBaseline?: string;
  readonly signal?: AbortSignal;
}

export interface ClusterAuditOptions {
  /** The file of what has been accepted. @default - `kubecreds-baseline.<cluster's path>.yaml`, if it exists */
  readonly baseline?: string;
  /** Whether to write all that is unexplained to the baseline. @default false */
  readonly accept?: boolean;
}

export async function auditCluster(cluster: AuditedCluster, options: ClusterAuditOptions = {}): Promise<AuditReport> {
  const { name, client, kubectlFlags = [], ovh, states = [], signal } = cluster;
  const file = options.baseline ?? cluster.defaultBaseline ?? baselineFileOf();
  const baseline = readBaseline(file, options.baseline !== undefined && !options.accept);

  const listing = await listCluster(client);
  const declarations = await declarationsOf(states, listing, signal);
  const resources = states.flatMap((state) => state.instances.map((instance) => ({ ...instance, stack: state.name })));
  const settings = ovh && (await readSettings(ovh.api, ovh.admin, resources));
  const input = {
    version: listing.version,
    objects: [...listing.objects, ...(settings?.objects ?? [])],
    declared: [...declarations.declared, ...(settings?.declared ?? [])],
    reach: { kubectlFlags, ovh: ovh && { serviceName: ovh.api.serviceName, kubeId: ovh.api.kubeId } },
  };
  const before = audit({ ...input, baseline });
  const { subjects, findings, verdicts, warnings } = options.accept
    ? audit({ ...input, baseline: await writeBaseline(file, renderBaseline(before.verdicts)) })
    : before;

  const { host } = client.server;
  const counts = { declared: 0, default: 0, accepted: 0, unexplained: 0 };
  for (const { status } of verdicts) counts[status]++;
  const needsContext = kubectlFlags.length === 0 && findings.some(({ command }) => command?.includes("kubectl "));
  const context = `The kubectl commands use your current context. Check first that it is an admin's, at ${host}.`;
  return {
    cluster: { name, host, version: listing.version },
    auditedAt: new Date().toISOString(),
    passed: findings.length === 0,
    settings: settings?.describe(verdicts) ?? [],
    subjects,
    findings,
    counts,
    warnings: [...warnings, ...declarations.warnings, ...(needsContext ? [context] : [])],
    blindSpots: BLIND_SPOTS,
    baseline: { file, newlyAccepted: options.accept ? before.findings : [] },
  };
}
