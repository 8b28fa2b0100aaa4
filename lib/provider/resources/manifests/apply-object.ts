import { KubeApiError } from "../../../kube/client";
import { isDefinition, JOB, typeOf } from "../../../kube/object-id";
import { isFields } from "../../../plugin/values";
import { Context } from "./context";
import { Declared, requestBody } from "./declared";
import { hasDeployedSpec, installedByHelm } from "./helm-upgrade";
import { at, isMarkedKeep, LiveObject, Mapping } from "./live-object";
import { immutableFields, refusesOnlyImmutableFields } from "./messages";
import { hasStatus, ignoring } from "./object-api";
import { conditionOf } from "./readiness";
import { TimeLimit } from "./time-limit";
import { waitUntilGone } from "./wait";

/** Refusals that end once a webhook's pod or a controller has caught up with this apply. */
const TRANSIENT =
  /failed calling webhook|conversion webhook|error looking up service account|status unknown for quota|could not find the requested resource/;

/** Tries to remove the cause of a refusal. Gives true if the request is now worth sending again. */
export type Unblock = (refusal: KubeApiError) => Promise<boolean>;

/** Makes one object as the code says. `seen` is the object as it was just before, if it existed. */
export async function applyObject(
  context: Context,
  object: Declared,
  seen: LiveObject | undefined,
  timeLimit: TimeLimit,
  unblock?: Unblock,
): Promise<LiveObject> {
  const { api, inventory, managedFields, ownership } = context;
  const { ref } = object;
  const entry = inventory.entryOf(ref);
  const body = requestBody(object, ownership.owner);
  const send = (sent = body): Promise<LiveObject> =>
    retryWhileTransient(timeLimit, () => api.apply(ref, sent, ownership.fieldManager), unblock);
  const recreate = async ({ metadata: { uid, deletionTimestamp } }: LiveObject): Promise<LiveObject> => {
    if (!deletionTimestamp) await api.delete(ref, uid);
    await waitUntilGone(api, [{ ...ref, uid }], timeLimit);
    return send();
  };

  if (!seen) return send();
  if (seen.metadata.deletionTimestamp) return recreate(seen);
  const hasHelmsFields = ownership.isInOurHelmRelease(seen) && ownership.formerEntries(seen).length > 0;
  const installed = hasHelmsFields ? await installedByHelm(context, object) : undefined;
  await managedFields.takeOverFormer(ref, seen, installed?.body);

  const isJob = typeOf(ref) === JOB;
  const mayRunAgain = isJob && !isMarkedKeep(seen) && !isMarkedKeep(body);
  const isAsLastApplied = entry.digest === object.digest && entry.uid === seen.metadata.uid;
  const isUnchanged = isAsLastApplied || hasDeployedSpec(object, installed);
  let live: LiveObject;
  try {
    live = await send();
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    // With any other cause, the new Job would be refused after the old one was deleted.
    const isImmutableJob = isJob && refusesOnlyImmutableFields(error);
    if (isImmutableJob && isUnchanged) {
      // A webhook changed the template when the Job was created. That must not run the Job again.
      const template = at(await api.get(ref), "spec.template");
      live = await send({ ...body, spec: { ...at<Mapping>(body, "spec"), template } });
    } else if (isImmutableJob && mayRunAgain) {
      return recreate(seen);
    } else {
      const isResolved = immutableFields(error).length === 0 && (await overwriteClashes(context, object, body, error));
      if (!isResolved) throw error;
      live = await send();
    }
  }
  const failedLastTime = entry.unready && conditionOf(live, "Failed")?.status === "True";
  if (mayRunAgain && failedLastTime) return recreate(live);
  const isTakenOver = !isDefinition(ref) && !ownership.isOurs(seen, entry);
  return isTakenOver ? managedFields.becomeSoleOwner(ref, live) : live;
}

export async function retryWhileTransient<T>(
  timeLimit: TimeLimit,
  request: () => Promise<T>,
  unblock?: Unblock,
): Promise<T> {
  let reply: T | undefined;
  let refusal: unknown;
  await timeLimit.until(async () => {
    try {
      reply = await request();
      return true;
    } catch (error) {
      if (!(error instanceof KubeApiError)) throw error;
      refusal = error;
      const isTransient = [409, 503, 504].includes(error.status) || TRANSIENT.test(error.message);
      const isUnblocked = await unblock?.(error);
      return !isTransient && !isUnblocked;
    }
  });
  if (reply === undefined) throw refusal;
  return reply;
}

/**
 * A valid object can become invalid when it is merged with what we do not own: a default, such as `rollingUpdate` when
 * the strategy becomes `Recreate`, or a port that someone renumbered by hand. This sets just the sections that the server
 * named to what the code says. Gives false if the server refuses that too, and then nothing has changed.
 */
async function overwriteClashes(
  context: Context,
  { ref }: Declared,
  body: Mapping,
  error: KubeApiError,
): Promise<boolean> {
  const { api, managedFields, ownership } = context;
  // A merge patch can only replace a list whole.
  const paths = error.causes.map(({ field = "" }) => field.split("[")[0].split("."));
  if (paths.length === 0 || !paths.every((path) => path[0] === "spec" && path.length > 1)) return false;

  const patch: Mapping = {};
  for (const path of paths) {
    const [parent, field] = [path.slice(0, -1), path[path.length - 1]];
    const declared = at(body, parent.join("."));
    const section = parent.reduce((holder, key) => (holder[key] ??= {}) as Mapping, patch);
    Object.assign(section, { [field]: null }, isFields(declared) ? structuredClone(declared) : {});
  }
  const patched = await api.mergePatch(ref, patch, ownership.fieldManager).catch(ignoring(400, 422));
  if (patched) await managedFields.takeOverFormer(ref, patched, body);
  return patched !== undefined;
}
