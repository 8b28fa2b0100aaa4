import { createHash } from "node:crypto";
import { Fn, Tokenization } from "cdktf";
import { Construct } from "constructs";
import { literal } from "../../core/literal";
import { unicodeEscape } from "../../rules/text";
import { exactValue } from "../../core/values";
import { ManifestObject } from "./objects";

/** The most that etcd stores. */
export const MAX_OBJECT_BYTES = 1536 * 1024;

/** The start of a Terraform template or a cdktf token, and text that Terraform would normalise. */
const FRAGILE = /[$%#&](?=\{)|[\u007f-\uffff]/g;

/** The object as JSON text. Terraform does the encoding where there are tokens. `key` must be unique in `scope`. */
export function textOf(scope: Construct, key: string, object: ManifestObject): string {
  const json = JSON.stringify(object.body, (_key, part: unknown) => (Tokenization.isResolvable(part) ? null : part));
  const size = Buffer.byteLength(json);
  if (size > MAX_OBJECT_BYTES) {
    throw new Error(
      `${object.source}: ${object.id} takes ${Math.ceil(size / 1024)} KiB as JSON, ` +
        `and a cluster stores at most ${MAX_OBJECT_BYTES / 1024} KiB for one object.`,
    );
  }
  if (!object.hasTokens) return inert(json);
  const id = `object_${createHash("sha256").update(key).digest("hex").slice(0, 12)}`;
  return Fn.jsonencode(exactValue(scope, id, literal(object.body)));
}

/** Escapes all that some reader on the way to the provider would change. */
export function inert(text: string): string {
  return text.replace(FRAGILE, unicodeEscape);
}
