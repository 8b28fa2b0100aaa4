import { existsSync } from "node:fs";
import type { AuditReport } from "../../audit/report";
import type { ProjectOptions } from "../project";
import { refuseMixedSources, type SourceOptions } from "../sources/options";
import { findOvhCluster } from "../sources/ovh-cluster";
import { withDeclarations } from "../sources/root-module";
import { inProject } from "./baseline-file";
import { auditCluster } from "./cluster";
import { throughFile } from "./credentials";
import { auditOvhCluster } from "./no-project";
import { auditInProject, type ProjectAuditOptions } from "./project";

export type { AuditReport } from "../../audit/report";
export { auditCluster, type AuditedCluster, type ClusterAuditOptions } from "./cluster";
export type { DeployedState } from "./declarations";
export { auditInProject, type ProjectAuditOptions } from "./project";

export interface AuditOptions extends ProjectOptions, ProjectAuditOptions, SourceOptions {}

/**
 * Audits a cluster of the project. Given a `kubeconfig` and neither `cluster` nor `stack`, it
 * reads no project. It changes nothing in the cluster.
 */
export async function audit(options: AuditOptions = {}): Promise<AuditReport> {
  const { kubeconfig, context, cluster, stack, directory, signal, ovhCluster, rootModule } = options;
  if (context && !kubeconfig) throw new Error("--context chooses within a file. Give --kubeconfig too.");
  refuseMixedSources(options);
  if (ovhCluster !== undefined) return auditOvhCluster(await findOvhCluster(ovhCluster, options), options);
  if (kubeconfig === undefined || (cluster ?? stack ?? rootModule) !== undefined) {
    return withDeclarations(options, (project) => auditInProject(project, options));
  }
  const access = throughFile(inProject(kubeconfig, directory), context, signal);
  const report = await auditCluster(
    { name: kubeconfig, ...access, auditArguments: access.kubectlFlags, signal },
    options,
  );
  const unread = "No project was read, so nothing counts as declared. To read the one here, also name the cluster.";
  return existsSync(inProject("cdktf.json", directory))
    ? { ...report, warnings: [...report.warnings, unread] }
    : report;
}
