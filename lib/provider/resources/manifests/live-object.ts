import { valueAt } from "../../../rules/mapping";

export type Mapping = Record<string, unknown>;

/** Which fields of an object one writer owns. */
export interface ManagedFieldsEntry {
  readonly manager: string;
  readonly operation: "Apply" | "Update";
  readonly apiVersion: string;
  readonly time?: string;
  readonly subresource?: string;
  readonly fieldsV1?: FieldSet;
}

export interface FieldSet {
  readonly [member: string]: FieldSet;
}

/** An object as the API server gives it. A list may give only its metadata. */
export interface LiveObject {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
    readonly deletionTimestamp?: string;
    readonly finalizers?: string[];
    readonly annotations?: Readonly<Record<string, string | undefined>>;
    readonly managedFields?: ManagedFieldsEntry[];
  };
}

/** The value at a dotted path such as `spec.replicas`, if there is one. */
export function at<T = unknown>(value: unknown, path: string): T | undefined {
  return (valueAt(value, ...path.split(".")) ?? undefined) as T | undefined;
}

/** Whether the user has marked the object as one never to delete. */
export function isMarkedKeep(object: unknown): boolean {
  const policy = at<Mapping>(object, "metadata.annotations")?.["helm.sh/resource-policy"];
  return typeof policy === "string" && policy.trim().toLowerCase() === "keep";
}
