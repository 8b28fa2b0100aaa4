import { isDeepStrictEqual } from "node:util";
import { defaultsOf, KNOWN_MINORS, nearestMinor } from "./defaults";
import { entryOf } from "./entries";
import { HELM_RELEASE } from "./kinds";
import { type Expectation, type Identity, keyOf, type KubeObject, type LiveEntry } from "./model";
import type { Release, Verdict } from "./model";
import { RbacIndex } from "./private/rbac-index";
import { Aggregation } from "./private/aggregation";
import { withUncheckedReasons } from "./private/unchecked";
import { type Finding, findingsOf } from "./private/findings";
import { type ClusterIndex, verdictsOn } from "./private/verdicts";
import { Owners } from "./private/owners";
import { PodAdmission } from "./private/pod-admission";
import { acceptCommand, type CommandContext } from "./private/remedies";
import { type SubjectRights, subjectsOf } from "./private/subjects";
import { hasSameContainers, isImagesOnly } from "./private/workloads";
import { nameOf, some, word } from "./text";

export type { Finding, CommandContext, SubjectRights };
export { acceptCommand };

/** The fields of a container that name code to run. */
const RUNS = ["image", "command", "args", "postStart", "preStop", "livenessProbe", "readinessProbe", "startupProbe"];

export interface Baseline {
  readonly accepted: Expectation[];
  /** What is expected, and may be missing all the same. */
  readonly absent: Identity[];
  /** Whether release 0.2.0 wrote it. What that release did not check is then only a warning. */
  readonly isFirstFormat?: boolean;
}

export interface AuditInput {
  /** The API server's `gitVersion`. */
  readonly version: string;
  /** Every object of `KINDS`, and the cloud's settings. */
  readonly objects: KubeObject[];
  readonly declared?: Expectation[];
  readonly releases?: Release[];
  readonly baseline?: Baseline;
  readonly commandContext?: CommandContext;
}

export interface Audit {
  readonly subjects: SubjectRights[];
  readonly findings: Finding[];
  readonly verdicts: Verdict[];
  readonly warnings: string[];
}

/** Compares a cluster's objects with what is declared, accepted or a default, and says who can do what. */
export function audit({
  version,
  objects,
  declared = [],
  releases = [],
  baseline,
  commandContext = {},
}: AuditInput): Audit {
  const unrendered = releases.filter(({ failure, isPlaced }) => failure && isPlaced);
  const standIns = baseline?.isFirstFormat ? [] : unrendered.map(standInFor);
  const cluster = indexOf(version, [...objects, ...standIns]);
  const namespaces = new Set([...cluster.accounts.values()].map(({ namespace = "" }) => namespace));

  const expectations = [...declared, ...(baseline?.accepted ?? []), ...defaultsOf(version, [...namespaces])];
  const all = withUncheckedReasons(verdictsOn(cluster, expectations, baseline?.absent ?? []), releases, cluster);
  const verdicts = baseline?.isFirstFormat ? all.map(asInFirstFormat) : all;
  return {
    subjects: subjectsOf(verdicts, cluster),
    findings: findingsOf(verdicts, cluster, commandContext),
    verdicts,
    warnings: [
      ...(cluster.isKnownVersion ? [] : [unknownVersion(version)]),
      ...partlyCovered(verdicts, commandContext),
      ...(baseline?.isFirstFormat ? unrendered.map(notCovered) : []),
    ],
  };
}

function indexOf(version: string, objects: KubeObject[]): ClusterIndex {
  const entries = objects.flatMap((object): LiveEntry[] => {
    const entry = entryOf(object);
    return entry ? [{ ...entry, object }] : [];
  });
  const ofKind = (wanted: string): LiveEntry[] => entries.filter(({ kind }) => kind === wanted);
  const admission = new PodAdmission(entries);
  return {
    isKnownVersion: nearestMinor(version).isKnown,
    entries,
    rbac: new RbacIndex(entries),
    aggregation: new Aggregation(ofKind("ClusterRole")),
    admission,
    owners: new Owners(objects, entries, admission),
    accounts: new Map(ofKind("ServiceAccount").map((account) => [keyOf(account), account])),
  };
}

/** Without its chart, nobody can tell whether a release has lost a webhook or policy. This object makes it a finding. */
function standInFor({ name, namespace, chart }: Release): KubeObject {
  return { kind: HELM_RELEASE, metadata: { name, namespace }, spec: { chart } };
}

function notCovered({ source, failure }: Release): string {
  return `The baseline is from 0.2.0, and does not yet cover ${source}, which could not be checked. ${failure}`;
}

/** Release 0.2.0 passed a workload whose account, images and commands were right, even if the rest cannot be checked. */
function asInFirstFormat(verdict: Verdict): Verdict {
  const { live, expected, owned, uncheckedReason } = verdict;
  const wanted = expected?.content ?? owned?.wanted;
  if (!uncheckedReason || !live || !wanted?.pod) return verdict;
  const hasSameReach = ["runsAs", "nodeAccess"].every((key) => isDeepStrictEqual(live.content[key], wanted[key]));
  const runsTheSame = hasSameContainers(live.content, wanted, RUNS) && hasSameContainers(wanted, live.content, RUNS);
  return hasSameReach && runsTheSame ? { ...verdict, status: "accepted" } : verdict;
}

function partlyCovered(verdicts: Verdict[], commandContext: CommandContext): string[] {
  const partly = verdicts.filter(
    ({ status, expected, uncheckedReason }) =>
      status === "accepted" && (uncheckedReason || isImagesOnly(expected?.content ?? {})),
  );
  if (partly.length === 0) return [];
  return [
    `The baseline is from 0.2.0, and checks only the images and commands of ${some(partly.map(nameOf), 3)}. It does ` +
      "not yet cover their variables, volumes, hooks or security settings. Review them, and accept them again: " +
      (acceptCommand(partly, commandContext) ?? "use --accept."),
  ];
}

function unknownVersion(version: string): string {
  return (
    `This cluster runs Kubernetes ${word(version)}, and kubecreds knows the defaults of 1.${KNOWN_MINORS[0]} to ` +
    `1.${KNOWN_MINORS.at(-1)}. Its own defaults may be among the findings. Do not remove them: audit a new ` +
    "cluster of that version with --accept, and use its baseline here."
  );
}
