// What the commands do with `--cluster`.
import type { AuditReport } from "../../audit/report";
import { KubeClient } from "../../kube/client";
import { parseAdminKubeconfig } from "../../ovh/kubeconfig";
import { shellWord } from "../../rules/shell";
import { baselineFileOf } from "../audit/baseline-file";
import { auditCluster, type ClusterAuditOptions } from "../audit/cluster";
import { connectAsAdmin } from "../lockout/ovh";
import { type LockoutCluster, type LockoutSource, withoutDeclarations } from "../lockout/source";
import { titleOf } from "../pipeline/result";
import { progressTo, type Project, type ProjectOptions } from "../project";
import { takeSnapshot } from "../reset/cluster";
import { whileWatching } from "../reset/progress";
import { closeEarlierRotation, DirectTarget, type ReachableCluster } from "./direct-target";
import { deploysForSigns } from "./library-signs";
import type { SourceOptions } from "./options";
import { findOvhCluster, ovhClusterArguments } from "./ovh-cluster";

type Options = SourceOptions & ProjectOptions;

export function emptyProject({ signal = new AbortController().signal, onProgress }: ProjectOptions): Project {
  return {
    stacks: [],
    signal,
    progress: progressTo(onProgress),
    terraform({ name }) {
      throw new Error(`Stack ${name} is not of this project.`);
    },
  };
}

export async function openDirectRotation(
  path: string,
  cluster: ReachableCluster,
  options: Options,
): Promise<DirectTarget> {
  return new DirectTarget(path, cluster, await deploysForSigns(cluster, options.signal), options);
}

/** The baseline is named after the id, since two clusters may have one name. */
export async function auditOvhCluster(
  { id, name = id, api }: ReachableCluster,
  options: Options & ClusterAuditOptions,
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

export async function lockoutSourceAtOvh(
  wanted: string,
  options: Options & { readonly keepCa?: boolean; readonly baseline?: string; readonly dryRun?: boolean },
): Promise<LockoutSource> {
  const found = await findOvhCluster(wanted, options);
  const { id, name, api } = found;
  const leftToDeploy = await deploysForSigns(found, options.signal);
  const rotation = options.keepCa ? undefined : new DirectTarget(wanted, found, leftToDeploy, options);
  const rotate = async (target: DirectTarget): Promise<void> => {
    const snapshot = await takeSnapshot(found);
    const prepared = await target.prepare({ isTargeted: true, snapshot });
    const watched = { title: `The rotation of ${titleOf(found)}`, api, nodes: await api.listNodes().catch(() => []) };
    await whileWatching(watched, emptyProject(options).progress, () => prepared.send(snapshot));
    target.close();
  };
  const cluster: LockoutCluster = {
    target: name ?? id,
    identity: { id, name },
    api,
    connect: () => connectAsAdmin(api),
    audit: () => auditOvhCluster(found, options),
    rotate: rotation && (() => rotate(rotation)),
  };
  const source = withoutDeclarations([cluster]);
  const check: LockoutSource["check"] = async (earlier, rotated) => {
    if (rotated.length > 0 && !options.dryRun) await closeEarlierRotation(rotation);
    return source.check(earlier, rotated);
  };
  return { ...source, leftToDeploy, check };
}
