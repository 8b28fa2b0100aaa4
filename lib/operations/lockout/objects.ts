import { setTimeout as sleep } from "node:timers/promises";
import { KubeApiError, type KubeClient, NetworkError } from "../../kube/client";

const RETRY_MS = 250;
const RETRY_LIMIT_MS = 60_000;
const BUSY_STATUSES = [429, 502, 503, 504];

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export interface OwnerReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
}

/** The Secret that holds the cluster's copy of the journal while a lockout is unfinished. */
export const JOURNAL_SECRET: ObjectName = { namespace: "kube-system", name: "kubecreds-lockout" };

export interface Metadata extends ObjectName {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly creationTimestamp: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Record<string, string>;
  readonly annotations?: Record<string, string>;
  readonly finalizers?: string[];
  readonly ownerReferences?: OwnerReference[];
  readonly managedFields?: object[];
}

/** A namespaced object as the API server gives it. */
export interface LiveObject {
  readonly metadata: Metadata;
}

export interface ServiceAccount extends LiveObject {
  readonly secrets?: { readonly name: string }[];
}

/** Something that a lockout could not do to one object. */
export interface ObjectProblem extends ObjectName {
  readonly reason: string;
}

/** The object as `namespace/name`. */
export function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace}/${name}`;
}

export function keysOf(objects: LiveObject[]): string[] {
  return objects.map(({ metadata }) => keyOf(metadata));
}

export function nameOf({ namespace, name }: ObjectName): ObjectName {
  return { namespace, name };
}

export function collectionPath(resource: string, namespace: string, root = "/api/v1"): string {
  return `${root}/namespaces/${encodeURIComponent(namespace)}/${resource}`;
}

export function objectPath(resource: string, { namespace, name }: ObjectName, root?: string): string {
  return `${collectionPath(resource, namespace, root)}/${encodeURIComponent(name)}`;
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeApiError {
  return error instanceof KubeApiError && statuses.includes(error.status);
}

/** The result of a call, or undefined if the server answers with one of these statuses. */
export async function unless<T>(statuses: number[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

export function isTransient(error: unknown): boolean {
  return (error instanceof NetworkError && error.stage !== "untrusted") || hasStatus(error, ...BUSY_STATUSES);
}

/** Repeats a call for up to a minute, while it fails in a way that may pass. */
export async function retrying<T>(call: () => Promise<T>, mayPass = isTransient): Promise<T> {
  const deadline = performance.now() + RETRY_LIMIT_MS;
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!mayPass(error) || performance.now() > deadline) throw error;
      await sleep(RETRY_MS);
    }
  }
}

export function find<T extends LiveObject>(client: KubeClient, path: string): Promise<T | undefined> {
  return unless(
    [404],
    retrying(() => client.get<T>(path)),
  );
}

export function listAccounts(client: KubeClient): Promise<ServiceAccount[]> {
  return retrying(() => client.list("/api/v1/serviceaccounts"));
}

/** The time by the API server's clock, which is the one that stamps objects. Nothing is stored. */
export async function serverTime(client: KubeClient): Promise<string> {
  const path = `${collectionPath("secrets", "kube-system")}?dryRun=All`;
  const probe = { metadata: { generateName: "kubecreds-clock-" } };
  return (await retrying(() => client.post<LiveObject>(path, probe))).metadata.creationTimestamp;
}

/** The server's own words, without the address and the call. */
export function reasonOf(error: unknown): string {
  return (error instanceof KubeApiError && error.serverMessage) || (error as Error).message;
}

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
