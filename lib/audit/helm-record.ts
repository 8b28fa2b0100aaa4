import { gunzipSync } from "node:zlib";
import { manifestsIn } from "./declared";
import { familyOf } from "./kinds";
import { type Identity, keyOf, type KubeObject } from "./model";
import { at, listOf } from "./private/fields";
import { nameOf } from "./text";

const MAX_RECORD_BYTES = 64 * 2 ** 20;

export function recordName(release: unknown, revision: unknown): string {
  return `sh.helm.release.v1.${release}.v${revision}`;
}

/**
 * The roles, bindings and accounts that Helm's record of a release lists, but that its chart does not make.
 * Any admin can rewrite the record, so it explains nothing. Helm would still act on it, in a rollback or a hook.
 */
export function forgedIn(record: KubeObject, rendered: KubeObject[]): string[] {
  const identity = ({ kind, metadata }: KubeObject): Identity => ({
    kind,
    namespace: metadata.namespace,
    name: String(metadata.name),
  });
  const made = new Set(rendered.map((object) => keyOf(identity(object))));
  return objectsIn(record)
    .filter((object) => ["role", "binding", "account"].includes(familyOf(object) ?? ""))
    .map(identity)
    .filter((object) => !made.has(keyOf(object)))
    .map(nameOf);
}

function objectsIn(record: KubeObject): KubeObject[] {
  try {
    // Helm encodes it once, and the Secret once more.
    const packed = Buffer.from(Buffer.from(String(at(record, "data").release), "base64").toString(), "base64");
    const release = at(JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_RECORD_BYTES }).toString()));
    const manifests = [release, ...listOf(release.hooks)].map(({ manifest }) => String(manifest));
    return manifestsIn(manifests.join("\n---\n"), record.metadata.namespace ?? "");
  } catch {
    // Then Helm cannot act on it either.
    return [];
  }
}
