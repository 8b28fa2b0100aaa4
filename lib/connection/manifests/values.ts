import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { Fn, Token, Tokenization } from "cdktf";
import { Construct } from "constructs";
import { unicodeEscape } from "../../core/unicode-escape";
import { literal } from "../../core/literal";
import { resolved } from "../../core/references";
import { exactValue } from "../../core/values";
import { Chart } from "./charts";
import { CRD } from "./kinds";
import { identify, ManifestObject } from "./objects";

/** Helm keeps a release in one Secret of at most 1 MiB, compressed and then in base64. This leaves a margin. */
export const MAX_RELEASE_BYTES = 720 * 1024;
/** The most that etcd stores. */
export const MAX_OBJECT_BYTES = 1536 * 1024;

/**
 * What some reader on the way would change: the start of a Terraform template or a cdktf token, `<no value>`, which
 * Helm removes, and text that Terraform would normalise or YAML would refuse. YAML cannot take escaped surrogates.
 */
const FRAGILE = /[$%#&](?=\{)|[<\u007f-\ud7ff\ue000-\uffff]/g;

/** The `values` of a release: one for each object, so that a plan shows each change by itself. */
export function valuesOf(scope: Construct, chart: Chart, objects: ManifestObject[]): string[] {
  const sorted = objects.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : Number(sortKey(a) > sortKey(b))));
  const texts = sorted.map((object) => inertJson(object.body));
  checkSize(sorted, texts);

  return sorted.map((object, index) => {
    const key = Token.isUnresolved(identify(object)) ? `${object.type} #${index}` : identify(object);
    // Plans show the chart's version, and even a digest would let a weak password be guessed.
    if (object.type === "Secret") chart.follow(() => key);
    else chart.follow(() => (object.hasTokens ? resolved(scope, object.body) : texts[index]));

    if (isStoredCrd(object)) return JSON.stringify({ crds: { [object.name]: chart.addCrd(texts[index]) } });
    return `{"objects":{${inertJson(key)}:${quotedJson(scope, key, object, texts[index])}}}`;
  });
}

/** The object's JSON, as a JSON string. Terraform does the encoding where there are tokens, and hides a Secret. */
function quotedJson(scope: Construct, key: string, object: ManifestObject, json: string): string {
  const id = `object_${createHash("sha256").update(key).digest("hex").slice(0, 12)}`;
  const text = object.hasTokens
    ? Fn.jsonencode(Fn.jsonencode(exactValue(scope, id, literal(object.body))))
    : JSON.stringify(json);
  if (object.type !== "Secret") return text;
  return Token.asString(Fn.sensitive(object.hasTokens ? text : exactValue(scope, id, text)));
}

/** A token's number depends on what else the app declares, so those objects keep their order and go last. */
function sortKey(object: ManifestObject): string {
  return Token.isUnresolved(identify(object)) ? "~" : identify(object);
}

function isStoredCrd({ type, hasTokens }: ManifestObject): boolean {
  return type === CRD && !hasTokens;
}

function inertJson(value: unknown): string {
  const json = JSON.stringify(value, (_key, part: unknown) => (Tokenization.isResolvable(part) ? null : part));
  return json.replace(FRAGILE, unicodeEscape);
}

function checkSize(objects: ManifestObject[], texts: string[]): void {
  const sizes = texts.map((text) => Buffer.byteLength(text));
  const largest = sizes.reduce((best, size, index) => (size > sizes[best] ? index : best), 0);
  const { source } = objects[largest];
  const kibibytes = (bytes: number): string => `${Math.ceil(bytes / 1024)} KiB`;
  if (sizes[largest] > MAX_OBJECT_BYTES) {
    throw new Error(
      `${source}: ${identify(objects[largest])} takes ${kibibytes(sizes[largest])} as JSON, ` +
        `and a cluster stores at most ${kibibytes(MAX_OBJECT_BYTES)} for one object.`,
    );
  }
  // The record holds what was installed, and the values too. They are too far apart for gzip to see the repetition.
  const recorded = [texts, texts.filter((_, index) => !isStoredCrd(objects[index]))];
  const size = recorded.reduce((sum, part) => sum + gzipSync(JSON.stringify(part), { level: 9 }).length, 0);
  if (size > MAX_RELEASE_BYTES) {
    throw new Error(
      `${source}: ${identify(objects[largest])} is the largest in a Helm release whose record would take ` +
        `${kibibytes(size)} compressed. The limit is ${kibibytes(MAX_RELEASE_BYTES)}. Move some objects to another Manifests.`,
    );
  }
}
