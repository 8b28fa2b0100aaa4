/** A value that Terraform will learn only during apply. */
export const UNKNOWN: unique symbol = Symbol("unknown");
export type Unknown = typeof UNKNOWN;

export type Value = string | number | boolean | null | Unknown | Value[] | Fields;
export interface Fields {
  [name: string]: Value;
}

type MaybeUnknown<T> = Unknown | (T extends object ? Planned<T> : T);
/** `T` as it stands during plan: any part of it may be unknown. */
export type Planned<T> = { -readonly [K in keyof T]: MaybeUnknown<T[K]> };

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isWhollyKnown(value: unknown): boolean {
  if (value === UNKNOWN) return false;
  return typeof value !== "object" || value === null || Object.values(value).every(isWhollyKnown);
}

/** The attributes that are wholly known. The others are absent, so they read as `undefined`, never as null. */
export function knownParts<T>(planned: Planned<T>): Partial<T> {
  return Object.fromEntries(Object.entries(planned).filter(([, value]) => isWhollyKnown(value))) as Partial<T>;
}

/** True for null and for its other spellings: `""`, `false`, `[]`, and objects that hold only those. */
export function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isFields(value)) return Object.values(value).every(isBlank);
  return value === null || value === undefined || value === "" || value === false;
}

export function mapFields<T, R>(fields: Record<string, T>, map: (item: T, name: string) => R): Record<string, R> {
  return Object.fromEntries(Object.entries(fields).map(([name, item]) => [name, map(item, name)]));
}

/** Terraform insists that apply keeps every planned value, so only the unknown parts come from `actual`. */
export function fillUnknown(planned: Value, actual: Value | undefined): Value {
  if (planned === UNKNOWN) return actual === undefined || actual === UNKNOWN ? null : actual;
  if (!isFields(planned)) return planned;
  return mapFields(planned, (item, name) => fillUnknown(item, isFields(actual) ? actual[name] : undefined));
}
