export const NAMESPACE = "Namespace";
export const JOB = "Job.batch";
export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";

const SERVER_FIELDS = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"];

/** Names one object, as its manifest does. */
export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** A kind with its group, as kubectl writes it: `Deployment.apps`, or plain `Secret`. */
export function typeName(kind: string, group: string | undefined): string {
  return group ? `${kind}.${group}` : kind;
}

export function typeOf({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">): string {
  return typeName(kind, apiVersion.split("/").at(-2));
}

/** Says which object it is, whatever its version, as in `Deployment.apps web/api`. */
export function objectId(ref: ObjectRef): string {
  return `${typeOf(ref)} ${ref.namespace ? `${ref.namespace}/` : ""}${ref.name}`;
}

/** Namespaces and CRDs hold other objects, so they are applied first, and deleted only on request. */
export function isDefinition(ref: Pick<ObjectRef, "apiVersion" | "kind">): boolean {
  return [NAMESPACE, CRD].includes(typeOf(ref));
}

/** The server sets these fields of `metadata` and refuses stale ones, which the output of `kubectl get` would have. */
export function withoutServerFields(metadata: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => !SERVER_FIELDS.includes(key)));
}
