import { mapFields, Value } from "./values";

export type Shape =
  | { readonly kind: "string" | "number" | "bool" }
  | { readonly kind: "list" | "set" | "map"; readonly element: Shape }
  | { readonly kind: "object"; readonly attributes: Attributes };

/** A Terraform type that carries its TypeScript type. */
export type Type<T> = Shape & { readonly valueType?: T };

export interface Rules<T> {
  readonly sensitive?: boolean;
  /** A change replaces the resource. */
  readonly replaces?: boolean;
  /** Computed anew by every update. */
  readonly volatile?: boolean;
  /** What the server fills in when nothing is configured. */
  readonly blankMeans?: T;
  /** Says what is wrong with a known value, if anything is. */
  check?(value: T): string | undefined;
  /** Whether the real value fulfils the configured one, where equality is too strict. */
  fulfils?(actual: T, configured: T): boolean;
}

export interface Attribute<Stored = unknown, Configured = unknown> extends Rules<unknown> {
  readonly type: Shape;
  readonly description: string;
  readonly required: boolean;
  readonly optional: boolean;
  readonly computed: boolean;
  readonly default?: Value;
  readonly valueTypes?: { stored: Stored; configured: Configured };
}

export type Attributes = Readonly<Record<string, Attribute>>;
export type StateOf<A> = { -readonly [K in keyof A]: A[K] extends Attribute<infer T> ? T : never };
export type ConfigOf<A> = { -readonly [K in keyof A]: A[K] extends Attribute<unknown, infer T> ? T : never };

export const string: Type<string> = { kind: "string" };
export const number: Type<number> = { kind: "number" };
export const bool: Type<boolean> = { kind: "bool" };
export const list = <T>(element: Type<T>): Type<T[]> => ({ kind: "list", element });
export const set = <T>(element: Type<T>): Type<T[]> => ({ kind: "set", element });
export const map = <T>(element: Type<T>): Type<Record<string, T>> => ({ kind: "map", element });
export const object = <A extends Attributes>(attributes: A): Type<StateOf<A>> => ({ kind: "object", attributes });
export const nullable = <T>(type: Type<T>): Type<T | null> => type;

const none = { required: false, optional: false, computed: false };

export function required<T>(type: Type<T>, description: string, rules?: Rules<NoInfer<T>>): Attribute<T, T> {
  return { ...none, ...rules, type, description, required: true };
}

export function optional<T>(
  type: Type<T>,
  description: string,
  rules?: Rules<NoInfer<T>>,
): Attribute<T | null, T | null> {
  return { ...none, ...rules, type, description, optional: true };
}

/** Optional, and when omitted the provider or its server chooses the value. */
export function chosen<T>(
  type: Type<T>,
  description: string,
  rules?: Rules<NoInfer<NonNullable<T>>>,
): Attribute<T, T | null> {
  return { ...none, ...rules, type, description, optional: true, computed: true };
}

export function defaulted<T extends Value>(
  type: Type<T>,
  value: T,
  description: string,
  rules?: Rules<NoInfer<NonNullable<T>>>,
): Attribute<T, T | null> {
  return { ...chosen(type, description, rules), default: value };
}

export function computed<T>(type: Type<T>, description: string, rules?: Rules<T>): Attribute<T, null> {
  return { ...none, ...rules, type, description, computed: true };
}

export type Outputs<A> = { [K in keyof A]: Attribute<StateOf<A>[K], null> };

/** The same attributes, read-only: what a data source shows of a resource. */
export function asOutputs<A extends Attributes>(attributes: A): Outputs<A> {
  const readOnly = (shape: Shape): Shape => {
    if (shape.kind === "object") return { ...shape, attributes: asOutputs(shape.attributes) };
    return "element" in shape ? { ...shape, element: readOnly(shape.element) } : shape;
  };
  return mapFields(attributes, ({ type, description, sensitive }) =>
    computed(readOnly(type), description, { sensitive }),
  ) as Outputs<A>;
}

/** The attributes of an object, or of the objects in a collection. */
export function nestedAttributes(shape: Shape): Attributes | undefined {
  const inner = "element" in shape ? shape.element : shape;
  return inner.kind === "object" ? inner.attributes : undefined;
}
