import type { Baseline } from "./audit";
import { byKey, type Entry, type Identity, keyOf, type Verdict } from "./model";
import { groupBy } from "./fields";
import { isImagesOnly } from "./private/workloads";
import { word } from "./text";

/** What the baseline must hold for a verdict. */
function entryFor({ kind, namespace, name, status, live, expected }: Verdict): Entry[] {
  const isExplainedOtherwise = status === "declared" || status === "default";
  const wasAcceptedAndIsGone = !live && expected?.status === "accepted";
  if (isExplainedOtherwise || wasAcceptedAndIsGone) return [];
  return [{ kind, namespace, name, content: live?.content ?? { absent: true } }];
}

/** The baseline under which nothing of these verdicts is unexplained. What is gone from the cluster is left out. */
export function acceptingAll(verdicts: Verdict[]): Entry[] {
  return verdicts.flatMap(entryFor).sort(byKey);
}

/** The baseline with `chosen` as they are now, and all else as it was. */
export function acceptingOnly(chosen: Verdict[], baseline?: Baseline): Entry[] {
  const keys = new Set(chosen.map(keyOf));
  const absent = baseline?.absent.map((identity) => ({ ...identity, content: { absent: true } })) ?? [];
  const kept = [...(baseline?.accepted ?? []), ...absent].filter((entry) => !keys.has(keyOf(entry)));
  return [...kept, ...chosen.flatMap(entryFor)].sort(byKey);
}

/** The baseline without what 0.2.0 covered only in part, so that accepting that again shows it to the user. */
export function inCurrentFormat({ accepted, absent }: Baseline): Baseline {
  return { accepted: accepted.filter(({ content }) => !isImagesOnly(content)), absent };
}

/** How `--accept-only` names an object. */
export function referenceTo({ kind, namespace, name }: Identity): string {
  return [kind, ...(namespace ? [namespace] : []), name].join("/");
}

/** The verdicts that `references` name. Each is `KIND/NAMESPACE/NAME`, or `KIND/NAME` outside a namespace. */
export function verdictsNamed(references: string[], verdicts: Verdict[]): Verdict[] {
  const spelled = (reference: string): string =>
    reference.replace(/^[^/]*/, (kind) => kind.toLowerCase()).replace("//", "/");
  const byReference = groupBy(verdicts, (verdict) => spelled(referenceTo(verdict)));
  const named = references.flatMap((reference) => {
    const found = byReference.get(spelled(reference));
    if (found) return found;
    throw new Error(
      `--accept-only names ${word(reference)}, but the audit has no such object. Nothing was accepted. Write ` +
        "KIND/NAMESPACE/NAME as in the report, or KIND/NAME for an object that is in no namespace.",
    );
  });
  return [...new Set(named)];
}
