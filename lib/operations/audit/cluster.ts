import { X509Certificate } from "node:crypto";
import { acceptingAll, acceptingOnly, inCurrentFormat, verdictsNamed } from "../../audit/accept";
import { acceptCommand, audit } from "../../audit/audit";
import { renderBaseline } from "../../audit/baseline";
import { keyOf, type KubeObject } from "../../audit/model";
import { CA, type OldCredential, olderThan } from "../../audit/older";
import { type AuditReport, BLIND_SPOTS } from "../../audit/report";
import type { KubeClient } from "../../kube/client";
import type { ClusterApi } from "../../ovh/cluster";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import { JOURNAL_SECRET } from "../lockout/objects";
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
  /** What makes `kubecreds audit` find the same cluster, for the commands that accept a finding. @default [] */
  readonly auditArguments?: string[];
  /** What puts back a declared object. @default - the `cdktf deploy` of its stack */
  readonly deployCommand?: (stack: string) => string;
  /** @default - OVH's settings are not examined */
  readonly ovh?: { readonly api: ClusterApi; readonly admin: AdminKubeconfig };
  /** @default - nothing is declared */
  readonly states?: DeployedState[];
  /** The baseline to use if the options name none. It need not exist. @default "kubecreds-baseline.yaml" */
  readonly defaultBaseline?: string;
  readonly signal?: AbortSignal;
}

export interface ClusterAuditOptions {
  /** The project's folder, from which relative paths start. @default - the current folder */
  readonly directory?: string;
  /** The file of what has been accepted. @default - `kubecreds-baseline.<cluster's path>.yaml`, if it exists */
  readonly baseline?: string;
  /** Whether to write all that is unexplained to the baseline. @default false */
  readonly accept?: boolean;
  /** The objects to write to the baseline, each as `KIND/NAMESPACE/NAME` or `KIND/NAME`. @default - none */
  readonly acceptOnly?: string[];
  /** Also lists each account, token Secret and CA that is older. @default - ages are not checked */
  readonly since?: Date;
}

export async function auditCluster(cluster: AuditedCluster, options: ClusterAuditOptions = {}): Promise<AuditReport> {
  const { name, client, kubectlFlags = [], ovh, states = [], signal } = cluster;
  const { accept, acceptOnly, since, directory } = options;
  if (accept && acceptOnly) throw new Error("Give either --accept or --accept-only.");
  if (since && Number.isNaN(since.getTime())) throw new Error("since is not a valid date.");
  const isAccepting = Boolean(accept || acceptOnly);
  const file = options.baseline ?? cluster.defaultBaseline ?? baselineFileOf();
  const baseline = readBaseline(file, directory, options.baseline !== undefined && !isAccepting);

  const listing = await listCluster(client);
  const declarations = await declarationsOf(states, { client, listing, signal });
  const resources = states.flatMap((state) => state.instances.map((instance) => ({ ...instance, stack: state.name })));
  const settings = ovh && (await readSettings(ovh.api, ovh.admin, resources));
  const commandContext = {
    kubectlFlags,
    deployCommand: cluster.deployCommand,
    auditArguments: [...(cluster.auditArguments ?? []), ...(options.baseline ? ["--baseline", file] : [])],
    ovh: ovh && { serviceName: ovh.api.serviceName, kubeId: ovh.api.kubeId },
  };
  const input = {
    version: listing.version,
    objects: [...listing.objects, ...(settings?.objects ?? [])],
    declared: [...declarations.declared, ...(settings?.declared ?? [])],
    releases: declarations.releases,
    commandContext,
  };

  const before = audit({ ...input, baseline: baseline && isAccepting ? inCurrentFormat(baseline) : baseline });
  const chosen = acceptOnly ? verdictsNamed(acceptOnly, before.verdicts) : before.verdicts;
  let after = before;
  signal?.throwIfAborted();
  if (isAccepting) {
    const entries = acceptOnly ? acceptingOnly(chosen, baseline) : acceptingAll(chosen);
    after = audit({ ...input, baseline: await writeBaseline(file, directory, renderBaseline(entries)) });
  }

  const { subjects, findings, verdicts, warnings } = after;
  const { host } = client.server;
  const counts = { declared: 0, default: 0, accepted: 0, unexplained: 0 };
  for (const { status } of verdicts) counts[status]++;
  const older = since ? olderThan(since, verdicts, authorityOf(cluster)) : [];
  const isLockoutUnfinished = since && listing.objects.some(isLockoutJournal);
  const newlyAccepted = new Set(chosen.map(keyOf));
  for (const finding of findings) newlyAccepted.delete(keyOf(finding));
  const addOns = findings.filter(({ looksLikeAddOn }) => looksLikeAddOn);
  const needsContext = kubectlFlags.length === 0 && findings.some(({ command }) => command?.includes("kubectl "));
  const context = `The kubectl commands use your current context. Check first that it is an admin's, at ${host}.`;
  return {
    cluster: { name, host, version: listing.version },
    auditedAt: new Date().toISOString(),
    passed: findings.length === 0 && older.length === 0 && !isLockoutUnfinished,
    findings,
    since: since?.toISOString(),
    older,
    isLockoutUnfinished,
    settings: settings?.describe(verdicts) ?? [],
    subjects,
    counts,
    warnings: [...warnings, ...declarations.warnings, ...(needsContext ? [context] : [])],
    blindSpots: BLIND_SPOTS,
    baseline: {
      file,
      newlyAccepted: before.findings.filter((finding) => newlyAccepted.has(keyOf(finding))),
      acceptAddOns: acceptCommand(addOns, commandContext),
    },
  };
}

function isLockoutJournal({ kind, metadata: { namespace, name } }: KubeObject): boolean {
  return kind === "Secret" && namespace === JOURNAL_SECRET.namespace && name === JOURNAL_SECRET.name;
}

/** Where several CAs are trusted, the oldest counts. */
function authorityOf({ name, client, ovh }: AuditedCluster): OldCredential {
  const bundle = client.server.clusterCaCertificate?.match(
    /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g,
  );
  const dates = ovh
    ? [ovh.admin.caIssuedAt]
    : (bundle ?? []).map((pem) => new Date(new X509Certificate(pem).validFrom));
  const [createdAt] = dates.map((date) => date.toISOString()).sort();
  return { kind: CA, name, createdAt };
}
