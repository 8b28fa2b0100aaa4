import { defaultsOf, KNOWN_MINORS, nearestMinor } from "./defaults";
import { entryOf } from "./entries";
import type { Expectation, Identity, KubeObject, LiveEntry, Verdict } from "./model";
import { Access } from "./private/access";
import { Aggregation } from "./private/aggregation";
import { type Finding, findingsOf } from "./private/findings";
import { judge } from "./private/judge";
import type { Reach } from "./private/remedies";
import { type SubjectRights, subjectsOf } from "./private/subjects";
import { word } from "./text";

export type { Finding, Reach, SubjectRights };

export interface Baseline {
  readonly accepted: Expectation[];
  /** What is expected, and may be missing all the same. */
  readonly absent: Identity[];
}

export interface AuditInput {
  /** The API server's `gitVersion`. */
  readonly version: string;
  /** Every object of `KINDS`, and the cloud's settings. */
  readonly objects: KubeObject[];
  readonly declared?: Expectation[];
  readonly baseline?: Baseline;
  readonly reach?: Reach;
}

export interface Audit {
  readonly subjects: SubjectRights[];
  readonly findings: Finding[];
  readonly verdicts: Verdict[];
  readonly warnings: string[];
}

/** Who can get into a cluster, and what accounts for it. */
export function audit({ version, objects, declared = [], baseline, reach = {} }: AuditInput): Audit {
  const entries = objects.flatMap((object): LiveEntry[] => {
    const entry = entryOf(object);
    return entry ? [{ ...entry, object }] : [];
  });
  const ofKind = (wanted: string): LiveEntry[] => entries.filter(({ kind }) => kind === wanted);
  const cluster = { entries, access: new Access(entries), aggregation: new Aggregation(ofKind("ClusterRole")) };
  const namespaces = ofKind("ServiceAccount").map(({ namespace = "" }) => namespace);

  const expectations = [...declared, ...(baseline?.accepted ?? []), ...defaultsOf(version, [...new Set(namespaces)])];
  const verdicts = judge(cluster, expectations, baseline?.absent ?? []);
  return {
    subjects: subjectsOf(verdicts, cluster),
    findings: findingsOf(verdicts, cluster, reach),
    verdicts,
    warnings: nearestMinor(version).isKnown ? [] : [unknownVersion(version)],
  };
}

function unknownVersion(version: string): string {
  return (
    `This cluster runs Kubernetes ${word(version)}, and kubecreds knows the defaults of 1.${KNOWN_MINORS[0]} to ` +
    `1.${KNOWN_MINORS.at(-1)}. Its own defaults may be listed as unexplained. Do not remove them: audit a new ` +
    "cluster of that version with --accept, and use its baseline here."
  );
}
