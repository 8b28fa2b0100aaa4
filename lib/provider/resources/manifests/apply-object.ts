import { KubeApiError } from "../../../kube/client";
import { isDefinition, typeOf } from "../../../kube/object-id";
import { isFields } from "../../../plugin/values";
import { Patience } from "./concurrency";
import { Context } from "./context";
import { Declared, requestBody } from "./declared";
import { at, isMarkedKeep, LiveObject, Mapping } from "./live-object";
import { immutableFields } from "./messages";
import { hasStatus, ignoring } from "./object-api";
import { conditionOf } from "./readiness";
import { waitUntilGone } from "./wait";

/** Refusals that end by themselves, once a webhook's pod or a controller has caught up with this very apply. */
const PASSING =
  /failed calling webhook|conversion webhook|error looking up service account|status unknown for quota|could not find the requested resource/;

/** Makes one object as the code says. `seen` is the object as it was just before, if it existed. */
export async function applyObject(
  context: Context,
  object: Declared,
  seen: LiveObject | undefined,
  patience: Patience,
): Promise<LiveObject> {
  const { api, inventory, managedFields, ownership, run } = context;
  const { ref } = object;
  const entry = inventory.entryOf(ref);
  const body = requestBody(object, ownership.owner);
  const send = (): Promise<LiveObject> => patiently(patience, () => api.apply(ref, body, ownership.fieldManager));
  const makeAgain = async ({ metadata: { uid, deletionTimestamp } }: LiveObject): Promise<LiveObject> => {
    if (!deletionTimestamp) await api.delete(ref, uid);
    await waitUntilGone(api, [{ ...ref, uid }], patience);
    return send();
  };

  if (!seen) return send();
  if (seen.metadata.deletionTimestamp) return makeAgain(seen);
  if (ownership.formerEntries(seen).length > 0) {
    const releases = ownership.isInOurHelmRelease(seen) ? await run.helmReleases.get() : [];
    const installed = releases.find(({ objects }) => objects.has(object.id))?.objects.get(object.id);
    await managedFields.takeOverFormer(ref, seen, installed?.body);
  }

  const mayRunAgain = typeOf(ref) === "Job.batch" && !isMarkedKeep(seen) && !isMarkedKeep(body);
  let live: LiveObject;
  try {
    live = await send();
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    const fixed = immutableFields(error);
    // With any other cause, the new Job would be refused after the old one was deleted.
    if (mayRunAgain && fixed.length > 0 && fixed.length === error.causes.length) return makeAgain(seen);
    if (fixed.length > 0 || !(await overwriteClashes(context, object, body, error))) throw error;
    live = await send();
  }
  const failedLastTime = entry.unready && conditionOf(live, "Failed")?.status === "True";
  if (mayRunAgain && failedLastTime) return makeAgain(live);
  const isTakenOver = !isDefinition(ref) && !ownership.isOurs(seen, entry);
  return isTakenOver ? managedFields.becomeSoleOwner(ref, live) : live;
}

async function patiently(patience: Patience, request: () => Promise<LiveObject>): Promise<LiveObject> {
  let live: LiveObject | undefined;
  let refusal: unknown;
  await patience.until(async () => {
    try {
      live = await request();
      return true;
    } catch (error) {
      refusal = error;
      return !(hasStatus(error, 409, 503, 504) || (error instanceof KubeApiError && PASSING.test(error.message)));
    }
  });
  if (!live) throw refusal;
  return live;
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
