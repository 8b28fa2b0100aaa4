import type { AuditReport } from "../../audit/report";
import { KubeClient } from "../../kube/client";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { baselineFileOf } from "../audit/baseline-file";
import { auditCluster, type ClusterAuditOptions } from "../audit/cluster";
import type { Project, ProjectOptions } from "../project";
import { DirectTarget, type ReachableCluster } from "./direct-target";
import { deploysForSigns } from "./library-signs";
import type { SourceOptions } from "./options";
import { ovhClusterArguments } from "./ovh-cluster";

export function emptyProject({ signal = new AbortController().signal, onProgress }: ProjectOptions): Project {
  return {
    stacks: [],
    signal,
    progress: (event) => onProgress?.(event),
    terraform({ name }) {
      throw new Error(`Stack ${name} is not of this project.`);
    },
  };
}

export async function openDirectRotation(
  path: string,
  cluster: ReachableCluster,
  options: SourceOptions & ProjectOptions,
): Promise<DirectTarget> {
  return new DirectTarget(path, cluster, await deploysForSigns(cluster, options.signal), options);
}

/** The baseline is named after the id, since two clusters may have one name. */
export async function auditOvhCluster(
  { id, name = id, api }: ReachableCluster,
  options: SourceOptions & ProjectOptions & ClusterAuditOptions,
): Promise<AuditReport> {
  const { signal } = options;
  const admin = parseAdminKubeconfig(await api.fetchKubeconfig());
  const client = new KubeClient(admin, admin, { keepAlive: true, signal });
  const auditArguments = ovhClusterArguments(id, options);
  const report = await auditCluster(
    { name, client, ovh: { api, admin }, auditArguments, defaultBaseline: baselineFileOf(id), signal },
    options,
  );
  const undeclared =
    "No project was read, so nothing counts as declared, and the findings may be your own objects. Review each before " +
    "you run its command. If Terraform deploys to this cluster, --terraform tells its objects from the rest.";
  return report.findings.length > 0 ? { ...report, warnings: [undeclared, ...report.warnings] } : report;
}
