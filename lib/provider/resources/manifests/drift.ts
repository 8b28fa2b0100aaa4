import { KubeApiError } from "../../../kube/client";
import { inParallel } from "./concurrency";
import { Context } from "./context";
import { Declared, deletesItself, requestBody } from "./declared";
import { LiveObject, Mapping } from "./live-object";
import { hasStatus } from "./object-api";

const BOOKKEEPING = ["metadata.managedFields", "metadata.resourceVersion", "metadata.generation"];
const MOST_FIELDS = 12;
const COMPARISON_ATTEMPTS = 3;
const MISSING = "is missing, and will be created";

/** How each object differs from the code, by id. It names fields and never values, since any may be sensitive. */
export async function findDrift(
  context: Context,
  declared: ReadonlyMap<string, Declared>,
): Promise<Record<string, string>> {
  const { api, inventory } = context;
  const drift = inventory.unfinished(declared);
  const applied = [...declared.values()].filter(({ id }) => !drift[id]);
  const found = await api.getAll([...inventory.entries.values()]);
  await inParallel(applied, async (object) => {
    const difference = await driftOf(context, object, found.get(object.id));
    if (difference) drift[object.id] = difference;
  });
  return drift;
}

async function driftOf(context: Context, object: Declared, live: LiveObject | undefined): Promise<string | undefined> {
  const { api, inventory, managedFields, ownership } = context;
  const entry = inventory.entryOf(object.ref);
  if (!live) return deletesItself(object) && entry.ranIn === (await api.contentsId()) ? undefined : MISSING;
  const { uid, resourceVersion, deletionTimestamp } = live.metadata;
  if (deletionTimestamp) return deletesItself(object) ? undefined : "is being deleted, and will be created again";
  if (uid === entry.uid && resourceVersion === entry.resourceVersion) return undefined;
  if (ownership.rivalFor(live, entry)) return "has been taken over by another stack";
  if (!ownership.isOurs(live, entry)) return "has been replaced by another object, which will be taken over";
  entry.uid = uid;

  try {
    const fields = await differingFields(context, object);
    if (fields) return fields.length > 0 ? changedAt(fields) : undefined;
  } catch (error) {
    if (hasStatus(error, 422)) return changedAt(error.causes.map(({ field = "a field" }) => field));
    if (!(error instanceof KubeApiError)) throw error;
  }
  // A credential that only reads, or a webhook that is down, allows no dry run. The plan must still be possible.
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
