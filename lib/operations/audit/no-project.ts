import type { AuditReport } from "../../audit/report";
import { KubeClient } from "../../kube/client";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { shellWord } from "../../rules/shell";
import type { ProjectOptions } from "../project";
import type { ReachableCluster } from "../sources/direct-target";
import type { SourceOptions } from "../sources/options";
import { ovhClusterArguments } from "../sources/ovh-cluster";
import { baselineFileOf } from "./baseline-file";
import { auditCluster, type ClusterAuditOptions } from "./cluster";

/** The audit of `--cluster`. Its baseline is named after the id, since two clusters may have one name. */
export async function auditOvhCluster(
  { id, name = id, api }: ReachableCluster,
  options: SourceOptions & ProjectOptions & ClusterAuditOptions,
): Promise<AuditReport> {
  const { signal, baseline } = options;
  const admin = parseAdminKubeconfig(await api.fetchKubeconfig());
  const client = new KubeClient(admin, admin, { keepAlive: true, signal });
  const auditArguments = ovhClusterArguments(id, options);
  const report = await auditCluster(
    { name, client, ovh: { api, admin }, auditArguments, defaultBaseline: baselineFileOf(id), signal },
    options,
  );
  const accept = [...auditArguments, ...(baseline ? ["--baseline", baseline] : []), "--accept"].map(shellWord);
  const undeclared =
    "No project was read, so the findings are all that is not a default, and may be your own objects. Review each, and " +
    `remove only what should not be there. Then "npx kubecreds audit ${accept.join(" ")}" makes a baseline of the ` +
    "rest. If Terraform deploys to this cluster, --terraform tells its objects from the others.";
  return report.findings.length > 0 ? { ...report, warnings: [undeclared, ...report.warnings] } : report;
}
