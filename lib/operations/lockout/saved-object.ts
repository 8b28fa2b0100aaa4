import { setTimeout as sleep } from "node:timers/promises";
import type { KubeClient } from "../../kube/client";
import { adopt, type Dependent, type Dependents } from "./dependents";
import {
  collectionPath,
  find,
  hasStatus,
  isTransient,
  type LiveObject,
  type Metadata,
  type ObjectName,
  objectPath,
  retrying,
  unless,
} from "./objects";

const POLL_MS = 50;
const DELETION_LIMIT_MS = 60_000;

/** An object as a client would send it. */
export interface Definition {
  readonly metadata: ObjectName & Partial<Metadata>;
  readonly [field: string]: unknown;
}

/** All that is needed to make a deleted account or token Secret again. It holds no token. */
export interface SavedObject {
  readonly resource: "serviceaccounts" | "secrets";
  readonly oldUid: string;
  readonly definition: Definition;
  readonly managedFields?: object[];
  readonly dependents: Dependent[];
  /** For a Secret that its account names in `secrets`, from where Kubernetes removes it: that account's managers. */
  readonly listingAccount?: { readonly managedFields?: object[] };
}

/** The object stays in deletion, so that no other can take its name yet. */
export class StuckDeletionError extends Error {}

export function save(resource: SavedObject["resource"], object: LiveObject, dependents: Dependents): SavedObject {
  const { uid, resourceVersion, creationTimestamp, managedFields, ...metadata } = object.metadata;
  const definition = { ...object, metadata };
  return { resource, oldUid: uid, definition, managedFields, dependents: dependents.byOwner.get(uid) ?? [] };
}

export function pathOf({ resource, definition }: SavedObject): string {
  return objectPath(resource, definition.metadata);
}

/** Deletes the object, and nothing that it owns. Fails with 409 if it has changed since `resourceVersion`. */
export async function remove(
  client: KubeClient,
  saved: SavedObject,
  resourceVersion: string,
  { isComplete }: Dependents,
): Promise<void> {
  const { resource, definition, oldUid, dependents } = saved;
  // Admission runs before the name is looked up, so "already exists" means that the object could be made again.
  const dryRun = `${collectionPath(resource, definition.metadata.namespace)}?dryRun=All`;
  await unless(
    [409],
    retrying(() => client.post(dryRun, definition)),
  );

  let version = resourceVersion;
  if (definition.metadata.finalizers?.length) {
    // A finalizer's controller would clean up after an object that is about to come back.
    const patch = { metadata: { resourceVersion, finalizers: null } };
    version = (await retrying(() => client.mergePatch<LiveObject>(pathOf(saved), patch))).metadata.resourceVersion;
  }
  // Orphaning waits for the garbage collector, so it is used only where something could be lost.
  const propagationPolicy = dependents.length > 0 || !isComplete ? "Orphan" : "Background";
  const options = { propagationPolicy, preconditions: { uid: oldUid, resourceVersion: version } };
  await unless(
    [404],
    retrying(() => client.delete(pathOf(saved), options)),
  );
}

/** Whatever has the object's name, once no deletion of the old object is under way. */
export async function afterDeletion(client: KubeClient, saved: SavedObject): Promise<LiveObject | undefined> {
  const deadline = performance.now() + DELETION_LIMIT_MS;
  for (;;) {
    const live = await find(client, pathOf(saved));
    if (!live?.metadata.deletionTimestamp) return live;
    if (performance.now() > deadline) {
      throw new StuckDeletionError(`its deletion waits for the finalizers ${live.metadata.finalizers?.join(", ")}`);
    }
    await sleep(POLL_MS);
  }
}

/**
 * Makes the object exist as it was saved, whether it was deleted or not, and whoever has made it again meanwhile.
 * Resolves to undefined if its namespace is gone.
 */
export function recreate(client: KubeClient, saved: SavedObject): Promise<LiveObject | undefined> {
  const { resource, definition, oldUid } = saved;
  const { namespace } = definition.metadata;
  const attempt = async (): Promise<LiveObject | undefined> => {
    try {
      return await client.post<LiveObject>(collectionPath(resource, namespace), definition);
    } catch (error) {
      if (!hasStatus(error, 403, 404, 409, 422)) throw error;
      const live = await afterDeletion(client, saved);
      if (live?.metadata.uid === oldUid) return restoreFinalizers(client, saved, live);
      // Kubernetes makes `default` and its controllers' accounts again by itself, with none of their fields.
      if (live) return client.mergePatch(pathOf(saved), definition);
      const home = await find(client, `/api/v1/namespaces/${encodeURIComponent(namespace)}`);
      if (!home || home.metadata.deletionTimestamp) return undefined;
      throw error;
    }
  };
  // A quota frees the old object's place a moment later (403), and a webhook may be restarting (500).
  return retrying(attempt, (error) => isTransient(error) || hasStatus(error, 403, 404, 409, 500));
}

/** For an object whose deletion was begun, and did not happen. */
export async function restoreFinalizers(client: KubeClient, saved: SavedObject, live: LiveObject): Promise<LiveObject> {
  const { finalizers } = saved.definition.metadata;
  if (!finalizers?.length || live.metadata.finalizers?.length) return live;
  await retrying(() => client.mergePatch(pathOf(saved), { metadata: { finalizers } }));
  return retrying(() => client.mergePatch(pathOf(saved), { metadata: { managedFields: saved.managedFields } }));
}

/** Gives the object its dependents back, and each field its manager, which server-side apply goes by. */
export async function restoreOwnership(
  client: KubeClient,
  saved: SavedObject,
  { metadata }: LiveObject,
): Promise<void> {
  const { managedFields, dependents, oldUid } = saved;
  if (managedFields?.length && metadata.uid !== oldUid) {
    await retrying(() => client.mergePatch(pathOf(saved), { metadata: { managedFields } }));
  }
  for (const dependent of dependents) await adopt(client, dependent, metadata.uid);
}
