import { isDeepStrictEqual } from "node:util";
import { KubeApiError } from "../../../kube/client";
import { CRD, typeOf } from "../../../kube/object-id";
import { Refusal } from "../../../plugin/diagnostics";
import { applyObject } from "./apply-object";
import { inParallel } from "./concurrency";
import { Context } from "./context";
import { Declared, deletesItself } from "./declared";
import { deleteHelmRecords, inheritFromHelm } from "./helm-upgrade";
import { Journal } from "./journal";
import { isMarkedKeep, LiveObject } from "./live-object";
import { listed, refusalOf } from "./messages";
import { prune } from "./prune";
import { whyUnready } from "./readiness";
import { stageOf, STAGES } from "./stages";
import { waitUntilReady } from "./wait";

/** How long discovery may lag behind a CRD, or an operator take to install its own once it is ready. */
const NEW_KIND_SECONDS = 10;

/** Makes the cluster as `declared` says, and keeps the inventory true at each step. Gives what `prune` spared. */
export async function applyAll(context: Context, declared: ReadonlyMap<string, Declared>): Promise<string[]> {
  const { inventory } = context;
  const objects = [...declared.values()];
  // Before any request, so that state knows an object even if its reply is lost, or another resource has let it go.
  for (const { ref } of objects) inventory.entryOf(ref);
  const journal = new Journal(context);
  await Promise.all([inheritFromHelm(context), journal.recover()]);

  const unserved = new Set(await unservedAmong(context, objects));
  const live = await survey(
    context,
    objects.filter((object) => !unserved.has(object)),
  );
  const isNew = ({ id, ref }: Declared): boolean => !live.has(id) && !inventory.entryOf(ref).uid;
  if (objects.some(isNew)) await journal.write();

  for (const stage of STAGES) {
    const members = objects.filter(({ ref }) => stageOf(ref) === stage);
    const late = members.filter((object) => unserved.has(object));
    if (late.length > 0) {
      await waitForKinds(context, late, declared);
      for (const [id, found] of await survey(context, late)) live.set(id, found);
    }
    await applyStage(context, members, live);
    if (stage === "crds") await waitFor(context, members);
  }
  // Before the wait, since a workload that leaves may hold a port or a volume that its successor needs.
  const spared = await prune(context, inventory.leaving(declared));
  await deleteHelmRecords(context);
  await waitFor(context, objects);
  await journal.remove();
  return spared;
}

function waitFor(context: Context, objects: Declared[]): Promise<void> {
  return waitUntilReady(
    context,
    objects.map(({ ref }) => context.inventory.entryOf(ref)),
  );
}

async function unservedAmong({ api }: Context, objects: Declared[]): Promise<Declared[]> {
  const unserved: Declared[] = [];
  for (const object of objects) {
    if ((await api.kindOf(object.ref))?.apiVersion !== object.ref.apiVersion) unserved.push(object);
  }
  return unserved;
}

async function waitForKinds(
  context: Context,
  late: Declared[],
  declared: ReadonlyMap<string, Declared>,
): Promise<void> {
  const { api, settings } = context;
  let missing = late;
  const areServed = async (): Promise<boolean> => {
    api.forgetKinds();
    missing = await unservedAmong(context, missing);
    return missing.length === 0;
  };
  if (await areServed()) return;
  if (missing.every(({ ref }) => stageOf(ref) === "custom")) {
    // An operator among the workloads may install the CRDs itself.
    await waitFor(
      context,
      [...declared.values()].filter(({ ref }) => stageOf(ref) === "workloads"),
    );
    if (await context.patience(Math.min(NEW_KIND_SECONDS, settings.timeout_seconds)).until(areServed)) return;
  }
  const lines = missing.map(async ({ source, ref }) => {
    const other = await api.kindOf(ref);
    return `${source}: ${ref.kind} of ${ref.apiVersion}${other ? `, which it serves as ${other.apiVersion}` : ""}`;
  });
  throw new Refusal(
    "The cluster does not serve these kinds",
    `${listed(await Promise.all(lines))}\n\nCheck kind and apiVersion. If something else installs the CRD, name it in dependsOn.`,
  );
}

/** Reads the objects that exist, and refuses those of others before anything is written. */
async function survey(
  { api, inventory, ownership, run, settings }: Context,
  objects: Declared[],
): Promise<Map<string, LiveObject>> {
  const found = await api.getAll(objects.map(({ ref }) => ref));
  const foreign: string[] = [];
  for (const { id, ref, source } of objects) {
    const live = found.get(id);
    if (!live) continue;
    run.declaredUids.add(live.metadata.uid);
    const isInTheWay = !settings.take_ownership && !live.metadata.deletionTimestamp;
    const rival = isInTheWay && ownership.rivalFor(live, inventory.entryOf(ref));
    if (rival) foreign.push(`${source}: ${id} ${rival}`);
  }
  if (foreign.length === 0) return found;
  throw new Refusal(
    "Objects exist that this stack did not apply",
    `${listed(foreign)}\n\nTo take them over, set takeOwnership (in HCL, take_ownership).`,
  );
}

async function applyStage(context: Context, objects: Declared[], live: ReadonlyMap<string, LiveObject>): Promise<void> {
  const patience = context.patience();
  const refusals: string[] = [];
  await inParallel(objects, async (object) => {
    const seen = live.get(object.id);
    if (await isCurrent(context, object, seen)) return;
    try {
      await record(context, object, seen, await applyObject(context, object, seen, patience));
    } catch (error) {
      if (!(error instanceof KubeApiError) || error.status === 401) throw error;
      refusals.push(`${object.source}: ${object.id}: ${refusalOf(object, error)}`);
    }
  });
  if (refusals.length > 0) throw new Refusal("The cluster refuses these objects", listed(refusals.sort()));
}

async function isCurrent(context: Context, object: Declared, seen: LiveObject | undefined): Promise<boolean> {
  const { api, inventory, managedFields, run } = context;
  const entry = inventory.entryOf(object.ref);
  if (seen) {
    const isUntouched = entry.uid === seen.metadata.uid && entry.resourceVersion === seen.metadata.resourceVersion;
    // The digest of our fields differs when the owner has changed.
    return (
      isUntouched && entry.digest === object.digest && !entry.unready && entry.fields === managedFields.digest(seen)
    );
  }
  if (!deletesItself(object) || entry.unready) return false;
  const releases = entry.digest || inventory.helmTakenOver ? [] : await run.helmReleases.get();
  const ranUnderHelm = releases.some(({ resource, objects }) => {
    return resource && isDeepStrictEqual(objects.get(object.id)?.body.spec, object.body.spec);
  });
  if (ranUnderHelm) Object.assign(entry, { digest: object.digest, ranIn: await api.contentsId() });
  return entry.digest === object.digest && entry.ranIn === (await api.contentsId());
}

async function record(
  context: Context,
  object: Declared,
  seen: LiveObject | undefined,
  live: LiveObject,
): Promise<void> {
  const { api, inventory, managedFields, run, settings } = context;
  const { ref, digest } = object;
  const { uid, resourceVersion, generation } = live.metadata;
  const type = typeOf(ref);
  const before = inventory.entryOf(ref);

  // What was broken before this apply, and was not changed by it, is not this deploy's failure.
  const isNew = uid !== seen?.metadata.uid;
  const isEdited = before.digest !== undefined && before.digest !== digest && type !== "Job.batch";
  const isChanged = isNew || isEdited || generation !== seen.metadata.generation;
  const mustWait = (settings.wait || type === CRD) && (isChanged || before.unready);
  run.declaredUids.add(uid);
  inventory.entries.set(object.id, {
    ...ref,
    uid,
    resourceVersion,
    digest,
    fields: managedFields.digest(live),
    keep: isMarkedKeep(object.body) || undefined,
    unready: (mustWait && whyUnready(type, live) !== undefined) || undefined,
    ranIn: deletesItself(object) ? await api.contentsId() : undefined,
  });
}
