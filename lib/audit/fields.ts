import { createHash } from "node:crypto";
import { isMapping, valueAt } from "../rules/mapping";
import type { Fields } from "./model";

export function at(value: unknown, ...path: string[]): Fields {
  const found = valueAt(value, ...path);
  return isMapping(found) ? found : {};
}

export function listOf<T = Fields>(value: unknown): T[] {
  return Array.isArray(value) ? (value as T[]) : [];
}

export function isEmpty(value: unknown): boolean {
  if (value === null || value === undefined || value === "") return true;
  return typeof value === "object" && Object.keys(value).length === 0;
}

/** Drops the fields that are empty, or that `isNoise` names. An empty item of a list means something, and stays. */
export function pruned<T>(value: T, isNoise: (key: string, field: unknown) => boolean = () => false): T {
  if (Array.isArray(value)) return value.map((item) => pruned(item, isNoise)) as T;
  if (!isMapping(value)) return value;
  // A label's value may be empty.
  const fields = Object.entries(value).map(([key, field]): [string, unknown] => [
    key,
    key === "matchLabels" || key === "labels" ? field : pruned(field, isNoise),
  ]);
  return Object.fromEntries(fields.filter(([key, field]) => !isEmpty(field) && !isNoise(key, field))) as T;
}

/** Stands in for a value that may be secret. */
export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32);
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
