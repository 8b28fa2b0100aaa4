import { isFields, mapFields, UNKNOWN, Unknown } from "../../../plugin/values";
import { ManifestsState } from "./schema";

type Texts = Readonly<Record<string, string | Unknown>>;

/**
 * What a plan shows of each Secret: its fields, with a count for each that rises when the value changes. Even a digest
 * would let a weak password be guessed.
 */
export function secretFields(secrets: Texts | null, prior: ManifestsState | null): Record<string, string | Unknown> {
  return mapFields(secrets ?? {}, (text, key) => {
    if (text === UNKNOWN) return UNKNOWN;
    const before = new Map(leavesOf(JSON.parse(prior?.secrets?.[key] ?? "{}")));
    const counts = JSON.parse(prior?.secret_fields?.[key] ?? "{}") as Record<string, number | undefined>;
    const fields = leavesOf(JSON.parse(text)).map(([path, value]) => {
      return [path, (counts[path] ?? 0) + Number(before.get(path) !== value)];
    });
    return JSON.stringify(Object.fromEntries(fields));
  });
}

function leavesOf(value: unknown, path: string[] = []): [path: string, json: string][] {
  if (!isFields(value)) return [[path.join("."), JSON.stringify(value)]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}
