import { gunzipSync } from "node:zlib";
import { parseYamlDocuments } from "../core/user-file";
import { declaredBy, documentsIn, KUBERNETES_YAML, placed } from "./declared";
import { familyOf } from "./kinds";
import { type Identity, keyOf, type KubeObject } from "./model";
import { at, listOf } from "./fields";
import { entryProblem } from "./private/entry-schema";
import { nameOf } from "./text";

// Any admin can write a record, so each step of reading it has a limit.
const MAX_RECORD_BYTES = 16 * 2 ** 20;
const MAX_DOCUMENT_BYTES = 256 * 2 ** 10;
const MAX_PARSED_BYTES = 2 * 2 ** 20;
const MAX_DOCUMENTS = 5_000;

export interface RecordedObjects {
  readonly objects: KubeObject[];
  /** False if a part was malformed, or past a limit. */
  readonly isComplete: boolean;
}

export function recordName(release: unknown, revision: unknown): string {
  return `sh.helm.release.v1.${release}.v${revision}`;
}

/** What Helm's record of a release lists. `record` is a Secret or a ConfigMap. */
export function recordedIn(record: KubeObject, { withHooks = true } = {}): RecordedObjects {
  const texts = textsIn(record, withHooks);
  const objects: KubeObject[] = [];
  let isComplete = texts !== undefined && texts.length <= MAX_DOCUMENTS;
  let budget = MAX_PARSED_BYTES;
  for (const text of texts?.slice(0, MAX_DOCUMENTS) ?? []) {
    const fits = text.length <= Math.min(budget, MAX_DOCUMENT_BYTES);
    const found = fits ? objectsIn(text, record.metadata.namespace ?? "") : undefined;
    if (fits) budget -= text.length;
    if (!found) isComplete = false;
    for (const object of found ?? []) objects.push(object);
  }
  return { objects, isComplete };
}

function textsIn(record: KubeObject, withHooks: boolean): string[] | undefined {
  const stored = String(at(record, "data").release);
  // Helm encodes it once, and a Secret once more.
  const encoded = record.kind === "Secret" ? Buffer.from(stored, "base64").toString() : stored;
  try {
    const json = gunzipSync(Buffer.from(encoded, "base64"), { maxOutputLength: MAX_RECORD_BYTES });
    const release = at(JSON.parse(json.toString()));
    const manifests = [release, ...(withHooks ? listOf(release.hooks) : [])].map((part) => at(part).manifest);
    return manifests.flatMap((manifest) => (typeof manifest === "string" ? documentsIn(manifest) : []));
  } catch {
    return undefined;
  }
}

function objectsIn(text: string, namespace: string): KubeObject[] | undefined {
  try {
    const objects = placed(parseYamlDocuments(text, "Helm's record", { ...KUBERNETES_YAML, lenient: true }), namespace);
    // No API server has checked these, so a field may be of any type.
    const isWellFormed = declaredBy("", "", objects).every((entry) => !entryProblem({ ...entry.content, ...entry }));
    return isWellFormed ? objects : undefined;
  } catch {
    return undefined;
  }
}

/** The roles, bindings and accounts of a record that its chart does not make. Helm would make them in a rollback. */
export function onlyRecorded(recorded: Identity[], rendered: Identity[]): string[] {
  const made = new Set(rendered.map(keyOf));
  const granting = recorded.filter((object) => ["role", "binding", "account"].includes(familyOf(object) ?? ""));
  return [...new Set(granting.filter((object) => !made.has(keyOf(object))).map(nameOf))];
}
