import { KubeApiError } from "../../../kube/client";
import { JOB, typeOf } from "../../../kube/object-id";
import { inParallel } from "../../../ovh/concurrency";
import { Context } from "./context";
import { Declared, deletesItself, requestBody } from "./declared";
import { EVERY_OBJECT } from "./inventory";
import { LiveObject, Mapping } from "./live-object";
import { refusesOnlyImmutableFields } from "./messages";

const BOOKKEEPING = ["metadata.managedFields", "metadata.resourceVersion", "metadata.generation"];
const MOST_FIELDS = 12;
const COMPARISON_ATTEMPTS = 3;
const MISSING = "is missing, and will be created";
const UNAVAILABLE = "cannot be read, as a webhook or server of its kind is down, and will be applied again";

/** How each object differs from the code, by id. It names fields and never values, since any may be sensitive. */
export async function findDrift(
  context: Context,
  declared: ReadonlyMap<string, Declared>,
): Promise<Record<string, string>> {
  const { api, inventory } = context;
  const drift = inventory.unfinished(declared);
  const applied = [...declared.values()].filter(({ id }) => !drift[id]);
  const { found, unavailable } = await api.getAvailable(applied.map(({ ref }) => ref));
  await inParallel(applied, async (object) => {
    const live = found.get(object.id);
    const difference = unavailable.has(typeOf(object.ref)) ? UNAVAILABLE : await driftOf(context, object, live);
    if (difference) drift[object.id] = difference;
    // An object that was made again just as it was, as in a lockout, has a new UID.
    else if (live) inventory.entryOf(object.ref).uid = live.metadata.uid;
  });
  const isStoppedAtLastStep = !inventory.helmTakenOver && Object.keys(drift).length === 0;
  if (isStoppedAtLastStep) drift[EVERY_OBJECT] = "the last apply did not finish";
  return drift;
}

async function driftOf(context: Context, object: Declared, live: LiveObject | undefined): Promise<string | undefined> {
  const { api, inventory, managedFields, ownership } = context;
  const entry = inventory.entryOf(object.ref);
  if (!live) return deletesItself(object) && entry.ranIn === (await api.contentsId()) ? undefined : MISSING;
  const { uid, resourceVersion, deletionTimestamp } = live.metadata;
  if (deletionTimestamp) return deletesItself(object) ? undefined : "is being deleted, and will be created again";
  if (uid === entry.uid && resourceVersion === entry.resourceVersion) return undefined;
  if (ownership.otherOwnerOf(live, entry)) return "has been taken over by another stack";
  if (!ownership.isOurs(live, entry)) return "has been replaced by another object, which will be taken over";

  try {
    const fields = await differingFields(context, object);
    if (fields) return fields.length > 0 ? changedAt(fields) : undefined;
  } catch (error) {
    if (!(error instanceof KubeApiError)) throw error;
    // Nobody can have edited an immutable field of the same Job, so a webhook set it when the Job was created.
    const isSetByWebhook = typeOf(object.ref) === JOB && uid === entry.uid && refusesOnlyImmutableFields(error);
    const invalid = error.status === 422 && !isSetByWebhook ? error.causes.flatMap(({ field }) => field || []) : [];
    if (invalid.length > 0) return changedAt(invalid);
  }
  // The dry run is refused to a credential that only reads, and when a webhook is down. The plan must still be possible.
  return managedFields.digest(live) === entry.fields ? undefined : "was changed in the cluster, and will be restored";
}

function changedAt(fields: string[]): string {
  const rest = fields.length > MOST_FIELDS ? ` and ${fields.length - MOST_FIELDS} more` : "";
  return `differs in the cluster at ${fields.slice(0, MOST_FIELDS).join(", ")}${rest}, and will be restored`;
}

/** What an apply would change, as the server works it out. Gives nothing if the object keeps changing meanwhile. */
async function differingFields({ api, ownership }: Context, object: Declared): Promise<string[] | undefined> {
  const body = requestBody(object, ownership.owner);
  for (let attempt = 0; attempt < COMPARISON_ATTEMPTS; attempt++) {
    const live = await api.get(object.ref);
    const merged = await api.apply(object.ref, body, ownership.fieldManager, { dryRun: true });
    if (live?.metadata.resourceVersion === merged.metadata.resourceVersion) return differences(live, merged, "");
  }
  return undefined;
}

function differences(actual: unknown, wanted: unknown, path: string): string[] {
  if (actual === wanted || BOOKKEEPING.includes(path)) return [];
  const isCollection = (value: unknown): value is Mapping => typeof value === "object" && value !== null;
  if (!isCollection(actual) || !isCollection(wanted)) return [path];
  const isList = Array.isArray(wanted);
  if (isList !== Array.isArray(actual) || (isList && actual.length !== wanted.length)) return [path];
  return [...new Set([...Object.keys(wanted), ...Object.keys(actual)])].flatMap((key) =>
    differences(actual[key], wanted[key], isList ? `${path}[${key}]` : path ? `${path}.${key}` : key),
  );
}
