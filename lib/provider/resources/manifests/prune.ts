import { CRD, isDefinition, NAMESPACE, objectId, typeName, typeOf } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { Context } from "./context";
import { Entry } from "./inventory";
import { at, isMarkedKeep, LiveObject } from "./live-object";
import { ignoring } from "./object-api";
import { stageOf, STAGES } from "./stages";
import { waitUntilGone } from "./wait";

/** The API server refuses to delete these. */
const PERMANENT_NAMESPACES = ["default", "kube-system", "kube-public"];
const MARKED_KEEP = "it has the annotation helm.sh/resource-policy: keep";

/**
 * Why the code wants an object that has left a resource to stay in the cluster. It asks the cluster nothing, so it
 * assumes that the kind has namespaces unless it is told otherwise.
 */
export function reasonToStay({ run, settings }: Context, entry: Entry, namespaced = true): string | undefined {
  const declarer = run.stack.declarerOf(entry, namespaced, settings.name);
  if (declarer) return `${declarer} declares it`;
  if (entry.keep) return MARKED_KEEP;
  if (typeOf(entry) === CRD && !settings.delete_crds) return "deleteCrds is not set";
  if (typeOf(entry) !== NAMESPACE) return undefined;
  if (!settings.delete_namespaces) return "deleteNamespaces is not set";
  return PERMANENT_NAMESPACES.includes(entry.name) ? "Kubernetes needs it" : undefined;
}

/**
 * Deletes the objects that may go, and takes all of `entries` out of the inventory. Gives a line for each that is kept
 * for a reason that the plan could not know. With `isStackDestroyed`, what the code still declares is about to go too.
 */
export async function prune(context: Context, entries: Entry[], { isStackDestroyed = false } = {}): Promise<string[]> {
  const { api, inventory, run, settings } = context;
  const kept: string[] = [];
  for (const stage of STAGES.toReversed()) {
    const leaving = entries.filter((entry) => stageOf(entry) === stage);
    const candidates = leaving.filter((entry) => !reasonToStay(context, entry));
    const found = await api.getAll(candidates);
    const deleted: Entry[] = [];
    await inParallel(candidates, async (entry) => {
      const live = found.get(objectId(entry));
      if (!live) return;
      // A cluster-scoped object may be declared under another id, since the server ignores its namespace.
      const isNamespaced = Boolean(live.metadata.namespace);
      const isStillDeclared = run.declaredUids.has(live.metadata.uid) || reasonToStay(context, entry, isNamespaced);
      if (isStillDeclared) return;

      const reason = await reasonToKeep(context, entry, live, isStackDestroyed);
      if (!reason) {
        await api.delete(entry, live.metadata.uid);
        deleted.push({ ...entry, uid: live.metadata.uid });
      } else if (entry.uid) {
        // Without a UID we may never have applied the object, so it needs no warning.
        kept.push(`${objectId(entry)}: ${reason}`);
      }
    });
    // A finalizer needs its controller, which a later stage may delete.
    if (settings.wait) await waitUntilGone(api, deleted, context.timeLimit());
    for (const entry of leaving) inventory.entries.delete(objectId(entry));
  }
  return kept.sort();
}

/** Why the object as it is in the cluster must not be deleted. */
async function reasonToKeep(
  context: Context,
  entry: Entry,
  live: LiveObject,
  isStackDestroyed: boolean,
): Promise<string | undefined> {
  const { ownership, run, settings } = context;
  if (!ownership.isOurs(live, entry)) return "it is no longer the object that this stack applied";
  if (isMarkedKeep(live)) return MARKED_KEEP;
  const namespaced = Boolean(live.metadata.namespace);
  const declarer = !isStackDestroyed && run.stack.possibleDeclarerOf(entry, namespaced, settings.name);
  if (declarer) return `${declarer} may declare it, under a name that depends on another Manifests`;
  const content = isDefinition(entry) && (await protectedContent(context, entry, isStackDestroyed));
  return content ? `deleting it would delete ${content}` : undefined;
}

/** An object that would go with this namespace or CRD, although the code declares it or it is marked to keep. */
async function protectedContent(
  { api, run }: Context,
  entry: Entry,
  isStackDestroyed: boolean,
): Promise<string | undefined> {
  const definition = typeOf(entry) === CRD ? await api.get(entry) : undefined;
  const defined = definition && typeName(String(at(definition, "spec.names.kind")), at(definition, "spec.group"));
  const declared = defined ? run.stack.firstWith("type", defined) : run.stack.firstWith("namespace", entry.name);
  if (declared && !isStackDestroyed) return `${declared}, which the code declares`;

  const held = (await api.allKinds()).filter(({ kind, group, namespaced, verbs }) => {
    return verbs.includes("list") && (defined ? typeName(kind, group) === defined : namespaced);
  });
  const kept: string[] = [];
  await inParallel(held, async ({ apiVersion, kind, name, path }) => {
    const collection = defined ? path : `${path.slice(0, -name.length)}namespaces/${entry.name}/${name}`;
    const objects = await api.list(collection, { metadataOnly: true }).catch(ignoring(403, 405));
    const { metadata } = objects?.find(isMarkedKeep) ?? {};
    if (metadata) kept.push(objectId({ apiVersion, kind, namespace: metadata.namespace, name: metadata.name }));
  });
  return kept.length > 0 ? `${kept.sort()[0]}, which is marked to keep` : undefined;
}
