import { unicodeEscape } from "../../core/unicode-escape";

/** Compact JSON, escaped as ccoctl and Terraform's `jsonencode` escape it. Both are written in Go. */
export function goJson(value: unknown): string {
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

/** The value at a path of keys, or undefined where the data has another shape. */
export function valueAt(value: unknown, ...path: (string | number)[]): unknown {
  return path.reduce<unknown>(
    (holder, key) => (typeof holder === "object" && holder !== null ? Reflect.get(holder, key) : undefined),
    value,
  );
}
