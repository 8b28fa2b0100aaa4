import { KubeApiError } from "../../../kube/client";
import { CRD, JOB, ObjectRef, typeOf } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { Refusal } from "../../../plugin/diagnostics";
import { applyObject, retryWhileTransient, Unblock } from "./apply-object";
import { Context } from "./context";
import { Declared, deletesItself } from "./declared";
import { deleteHelmRecords, hasDeployedSpec, inheritFromHelm, installedByHelm } from "./helm-upgrade";
import { Journal } from "./journal";
import { isMarkedKeep, LiveObject } from "./live-object";
import { listed, refusalOf } from "./messages";
import { ignoring } from "./object-api";
import { prune } from "./prune";
import { whyUnready } from "./readiness";
import { stageOf, STAGES } from "./stages";
import { waitUntilReady } from "./wait";

/** How long discovery may lag behind a CRD, or an operator take to install its own once it is ready. */
const NEW_KIND_SECONDS = 10;

/** How long the API server may go on using a webhook configuration or a policy that has changed. */
const ADMISSION_LAG_MS = 10_000;
const REFUSED_BY_ADMISSION = /failed calling webhook|admission webhook .* denied|AdmissionPolicy .* denied/;

/** Makes the cluster as `declared` says, and keeps the inventory true at each step. Gives what `prune` kept. */
export async function applyAll(context: Context, declared: ReadonlyMap<string, Declared>): Promise<string[]> {
  const { api, inventory } = context;
  const objects = [...declared.values()];
  // Before any request, so that state knows an object even if its reply is lost, or another resource has let it go.
  for (const { ref } of objects) inventory.entryOf(ref);
  const journal = new Journal(context);
  await Promise.all([inheritFromHelm(context), journal.recover()]);

  const unserved = new Set(await unservedAmong(context, objects));
  const served = objects.filter((object) => !unserved.has(object));
  const { found: live, unavailable } = await api.getAvailable(served.map(({ ref }) => ref));
  checkOwnership(context, served, live);
  const isNew = ({ id, ref }: Declared): boolean => !live.has(id) && !inventory.entryOf(ref).uid;
  if (objects.some(isNew)) await journal.write();

  const kept: string[] = [];
  const unblock = admissionUnblocker(context, declared, live, kept);
  for (const stage of STAGES) {
    const members = objects.filter(({ ref }) => stageOf(ref) === stage);
    // The earlier stages may have brought up what serves these.
    const unread = members.filter((object) => unserved.has(object) || unavailable.has(typeOf(object.ref)));
    if (unread.length > 0) {
      await waitForKinds(context, unread, declared);
      const found = await retryWhileTransient(context.timeLimit(), () => api.getAll(unread.map(({ ref }) => ref)));
      checkOwnership(context, unread, found);
      for (const [id, object] of found) live.set(id, object);
    }
    await applyStage(context, members, live, unblock);
    if (stage === "crds") await waitFor(context, members);
  }
  // Before the wait, since a workload that leaves may hold a port or a volume that its successor needs.
  kept.push(...(await prune(context, inventory.leaving(declared))));
  await deleteHelmRecords(context);
  await waitFor(context, objects);
  await journal.remove();
  return kept;
}

/**
 * Webhook configurations and policies are changed late and deleted last, so a broken one would block the deploy that
 * reverts it. When admission refuses an object, this changes and deletes them at once, and adds to `kept` what stays.
 */
function admissionUnblocker(
  context: Context,
  declared: ReadonlyMap<string, Declared>,
  live: ReadonlyMap<string, LiveObject>,
  kept: string[],
): Unblock {
  const { inventory } = context;
  const isAdmission = ({ apiVersion }: ObjectRef): boolean => apiVersion.startsWith("admissionregistration.k8s.io/");
  const leaving = inventory.leaving(declared).filter(isAdmission);
  const edited = [...declared.values()].filter(({ id, ref, digest }) => {
    return isAdmission(ref) && live.has(id) && inventory.entryOf(ref).digest !== digest;
  });
  const update = async (): Promise<number> => {
    kept.push(...(await prune(context, leaving)));
    await applyStage(context, edited, live);
    return Date.now();
  };

  let updatedAt: Promise<number> | undefined;
  return async ({ message }) => {
    if (leaving.length + edited.length === 0 || !REFUSED_BY_ADMISSION.test(message)) return false;
    updatedAt ??= update();
    return (await updatedAt) + ADMISSION_LAG_MS > Date.now();
  };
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
    // An aggregated API whose server is down answers 503.
    const kind = await api.kindOf(object.ref).catch(ignoring(503));
    if (kind?.apiVersion !== object.ref.apiVersion) unserved.push(object);
  }
  return unserved;
}

async function waitForKinds(
  context: Context,
  objects: Declared[],
  declared: ReadonlyMap<string, Declared>,
): Promise<void> {
  const { api, settings } = context;
  let missing = objects;
  const areServed = async (): Promise<boolean> => {
    api.forgetKinds();
    missing = await unservedAmong(context, missing);
    return missing.length === 0;
  };
  if (await areServed()) return;
  if (missing.every(({ ref }) => stageOf(ref) === "custom")) {
    // An operator among the workloads may install the CRDs itself.
    const workloads = [...declared.values()].filter(({ ref }) => stageOf(ref) === "workloads");
    await waitFor(context, workloads);
    if (await context.timeLimit(Math.min(NEW_KIND_SECONDS, settings.timeout_seconds)).until(areServed)) return;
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

/** Refuses the objects that exist and belong to others. Call it before any of them is written. */
function checkOwnership(
  { inventory, ownership, run, settings }: Context,
  objects: Declared[],
  found: ReadonlyMap<string, LiveObject>,
): void {
  const foreign: string[] = [];
  for (const { id, ref, source } of objects) {
    const live = found.get(id);
    if (!live) continue;
    run.declaredUids.add(live.metadata.uid);
    if (settings.take_ownership || live.metadata.deletionTimestamp) continue;
    const otherOwner = ownership.otherOwnerOf(live, inventory.entryOf(ref));
    if (otherOwner) foreign.push(`${source}: ${id} ${otherOwner}`);
  }
  if (foreign.length === 0) return;
  throw new Refusal(
    "Objects exist that this stack did not apply",
    `${listed(foreign)}\n\nTo take them over, set takeOwnership (in HCL, take_ownership).`,
  );
}

async function applyStage(
  context: Context,
  objects: Declared[],
  live: ReadonlyMap<string, LiveObject>,
  unblock?: Unblock,
): Promise<void> {
  const timeLimit = context.timeLimit();
  const refusals: string[] = [];
  await inParallel(objects, async (object) => {
    const seen = live.get(object.id);
    const isGone = !seen || seen.metadata.deletionTimestamp;
    if (isGone ? await hasRunAndGone(context, object) : isUpToDate(context, object, seen)) return;
    try {
      await record(context, object, seen, await applyObject(context, object, seen, timeLimit, unblock));
    } catch (error) {
      if (!(error instanceof KubeApiError) || error.status === 401) throw error;
      refusals.push(`${object.source}: ${object.id}: ${refusalOf(object, error)}`);
    }
  });
  if (refusals.length > 0) throw new Refusal("The cluster refuses these objects", listed(refusals.sort()));
}

/** Whether the object needs no request, which a webhook that is down could refuse. */
function isUpToDate(context: Context, object: Declared, seen: LiveObject): boolean {
  const entry = context.inventory.entryOf(object.ref);
  const { uid, resourceVersion } = seen.metadata;
  const isApplied = entry.digest === object.digest && entry.uid === uid && !entry.unready;
  const isVerified = entry.resourceVersion === resourceVersion || !context.mayHaveDrifted(object.id);
  // The fields also differ after an edit since the plan, and when the owner has changed.
  return isApplied && isVerified && entry.fields === context.managedFields.digest(seen);
}

/** Whether this is a Job that has already run in this cluster, as the code has it, and has deleted itself. */
async function hasRunAndGone(context: Context, object: Declared): Promise<boolean> {
  const { api, inventory } = context;
  const entry = inventory.entryOf(object.ref);
  if (!deletesItself(object) || entry.unready) return false;
  const mayHaveRunUnderHelm = !entry.digest && !inventory.helmTakenOver;
  if (mayHaveRunUnderHelm && hasDeployedSpec(object, await installedByHelm(context, object))) {
    Object.assign(entry, { digest: object.digest, ranIn: await api.contentsId() });
  }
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

  // Wait only for what this apply changed, so that an object that was already broken does not fail the deploy.
  const isNew = uid !== seen?.metadata.uid;
  const isEdited = before.digest !== undefined && before.digest !== digest && type !== JOB;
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
