import { KubeApiError, type KubeClient } from "../../kube/client";
import { discover } from "../../kube/discovery";
import { inParallel } from "../../ovh/concurrency";
import { hasStatus, isTransient, type LiveObject, objectPath, type OwnerReference, retrying, unless } from "./objects";

const LISTS_AT_ONCE = 8;
const OWNER_KINDS = ["ServiceAccount", "Secret"];
/** These APIs are often down, and store nothing. */
const METRICS_API = /(^|\.)metrics\.k8s\.io\//;

/** An object that the garbage collector would delete with its owner. */
export interface Dependent {
  readonly path: string;
  readonly reference: OwnerReference;
}

export interface Dependents {
  /** By the UID of the account or Secret that owns them. */
  readonly byOwner: ReadonlyMap<string, Dependent[]>;
  /** False if some kind of object could not be listed, so that any owner may have more. */
  readonly isComplete: boolean;
}

/** Kubernetes keeps no index from an owner to what it owns, so this reads the metadata of every namespaced object. */
export async function findDependents(client: KubeClient): Promise<Dependents> {
  const { resources, failures } = await retrying(() => discover(client));
  const collected = resources.filter(
    ({ namespaced, verbs, name }) =>
      namespaced && name !== "events" && verbs.includes("list") && verbs.includes("delete"),
  );
  const byOwner = new Map<string, Dependent[]>();
  let isComplete = failures.every(({ apiVersion }) => METRICS_API.test(apiVersion));

  await inParallel(
    collected,
    async ({ path, name }) => {
      const root = path.slice(0, path.lastIndexOf("/"));
      const objects = await client.list<LiveObject>(path, { metadataOnly: true }).catch((error: unknown) => {
        if (!(error instanceof KubeApiError) && !isTransient(error)) throw error;
        isComplete = false;
        return [];
      });
      for (const { metadata } of objects) {
        for (const reference of metadata.ownerReferences ?? []) {
          if (!OWNER_KINDS.includes(reference.kind)) continue;
          const known = byOwner.get(reference.uid) ?? [];
          known.push({ path: objectPath(name, metadata, root), reference });
          byOwner.set(reference.uid, known);
        }
      }
    },
    LISTS_AT_ONCE,
  );
  return { byOwner, isComplete };
}

/** Points a dependent at the object that has taken its owner's place. */
export async function adopt(client: KubeClient, { path, reference }: Dependent, ownerUid: string): Promise<void> {
  const link = async (): Promise<void> => {
    const { resourceVersion, ownerReferences = [] } = (await client.get<LiveObject>(path)).metadata;
    if (ownerReferences.some(({ uid }) => uid === ownerUid)) return;
    const others = ownerReferences.filter(({ uid }) => uid !== reference.uid);
    await client.mergePatch(path, {
      metadata: { resourceVersion, ownerReferences: [...others, { ...reference, uid: ownerUid }] },
    });
  };
  await unless(
    [404],
    retrying(link, (error) => isTransient(error) || hasStatus(error, 409)),
  );
}
