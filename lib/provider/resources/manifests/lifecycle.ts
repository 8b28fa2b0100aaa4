import { objectId } from "../../../kube/object-id";
import { ApplyCall, PlanCall, ResourceCall } from "../../../plugin/definitions";
import { Diagnostics, messageOf, Refusal } from "../../../plugin/diagnostics";
import { isWhollyKnown, knownParts, UNKNOWN } from "../../../plugin/values";
import { Session } from "../../session";
import { applyAll } from "./apply";
import { Context, ProviderRun, Settings } from "./context";
import { Declared, parseDeclared } from "./declared";
import { findDrift } from "./drift";
import { deleteHelmRecords, inheritFromHelm, reviewUpgrade } from "./helm-upgrade";
import { Entry, EVERY_OBJECT } from "./inventory";
import { Journal } from "./journal";
import { listed } from "./messages";
import { prune, reasonToStay } from "./prune";
import { attributes, ManifestsState } from "./schema";
import { secretFields } from "./secret-fields";

type Apply = ApplyCall<Session, typeof attributes>;
type Changes = Partial<ManifestsState>;

/** It never gives null. An object that the cluster has lost is reported as drift, and stays in state. */
export async function read(state: ManifestsState, { session }: ResourceCall<Session>): Promise<Changes> {
  const run = ProviderRun.of(session);
  if (!run.knowsCluster) {
    return {
      failure: null,
      drift: { [EVERY_OBJECT]: "the cluster is unknown until apply, which checks every object" },
    };
  }
  const context = new Context(run, state, state);
  await new Journal(context).recover();
  const drift = await findDrift(context, parseDeclared(state));
  return { failure: null, drift, inventory: String(context.inventory) };
}

/** The planned values depend on state alone, as Terraform plans again during apply and needs the same answer. */
export async function plan({
  session,
  diagnostics,
  planned,
  prior,
}: PlanCall<Session, typeof attributes>): Promise<void> {
  const run = ProviderRun.of(session);
  const declared = parseDeclared(planned, run.stack.sourcesOf(String(planned.name)));
  planned.drift = {};
  planned.secret_fields = planned.secrets === UNKNOWN ? UNKNOWN : secretFields(planned.secrets, prior);
  if (prior) planned.failure = null;

  // The owner is unknown in a stack's first plan, and the warnings below do not depend on it.
  const context = new Context(run, { name: "", owner: "", ...knownParts(planned) } as Settings, prior);
  if (prior && isWhollyKnown([planned.objects, planned.secrets])) {
    const leaving = context.inventory.leaving(declared);
    warnOfDeleting(context, leaving, diagnostics);
    warnOfStaying(context, leaving, diagnostics);
  }
  // A creation needs no cluster at plan: the same apply may make it, or start it.
  const isClusterKept = run.knowsCluster && planned.restore_after !== UNKNOWN;
  if (!prior && isClusterKept)
    reviewUpgrade(context, await run.helmReleases.get().catch(() => []), declared, diagnostics);
}

/** Terraform does not call this for a replacement, which is how `destroy` tells the two apart. */
export function planDestroy(state: ManifestsState, { session, diagnostics, notes }: ResourceCall<Session>): void {
  notes.isDestroyed = true;
  const context = new Context(ProviderRun.of(session), state, state);
  warnOfStaying(context, [...context.inventory.entries.values()], diagnostics);
}

/** Terraform counts such a plan as "0 to destroy". */
function warnOfDeleting(context: Context, leaving: Entry[], diagnostics: Diagnostics): void {
  const deleted = leaving.filter((entry) => !reasonToStay(context, entry));
  if (deleted.length === 0) return;
  // These hold data, and the list is cut short.
  const holdsData = ({ kind }: Entry): number => Number(/^(PersistentVolume(Claim)?|StatefulSet)$/.test(kind));
  const ids = deleted.sort((a, b) => holdsData(b) - holdsData(a)).map(objectId);
  diagnostics.warn(
    `Objects leave ${context.settings.name}, and will be deleted`,
    `${listed(ids)}\nAn object stays if it is no longer this stack's, or if deleting it would delete one that must stay.`,
  );
}

function warnOfStaying(context: Context, leaving: Entry[], diagnostics: Diagnostics): void {
  const staying = leaving.flatMap((entry) => {
    const reason = reasonToStay(context, entry);
    return reason ? `${objectId(entry)}: ${reason}` : [];
  });
  if (staying.length > 0)
    diagnostics.warn(`Objects leave ${context.settings.name}, but stay in the cluster`, listed(staying));
}

function warnOfKept({ name }: Settings, kept: string[], diagnostics: Diagnostics): void {
  if (kept.length > 0) diagnostics.warn(`Objects have left ${name}, but were not deleted`, listed(kept));
}

export async function create(call: Apply): Promise<Changes> {
  const replaced = ProviderRun.of(call.session).replaced.get(call.config.name);
  let reached: Changes | undefined;
  try {
    const checkpoint = (state: Changes): void => call.checkpoint((reached = state));
    return await apply(replaced ?? null, { ...call, checkpoint });
  } catch (error) {
    if (!call.config.resumable || !reached) throw error;
    call.diagnostics.warn("Not finished", `The next deploy goes on with ${call.config.name}.`);
    const failure = error instanceof Refusal ? `${error.summary}:\n${error.detail}` : messageOf(error);
    return { ...reached, failure };
  }
}

export function update(prior: ManifestsState, call: Apply): Promise<Changes> {
  return apply(prior, call);
}

async function apply(
  prior: ManifestsState | null,
  { session, diagnostics, planned, checkpoint }: Apply,
): Promise<Changes> {
  const run = ProviderRun.of(session);
  const settings = planned as Settings;
  const declared = parseDeclared(planned, run.stack.sourcesOf(settings.name));
  const context = new Context(run, settings, prior);
  try {
    warnOfKept(settings, await applyAll(context, declared), diagnostics);
    return { inventory: String(context.inventory), failure: null };
  } catch (error) {
    checkpoint(stateAfterFailure(context, declared, prior));
    throw error;
  }
}

/** Each object keeps the text that the cluster has, so that the next plan shows what is left to change. */
function stateAfterFailure(
  context: Context,
  declared: ReadonlyMap<string, Declared>,
  prior: ManifestsState | null,
): Changes {
  const { inventory } = context;
  const before = parseDeclared(prior ?? {});
  const texts: Record<Declared["attribute"], Record<string, string>> = { objects: {}, secrets: {} };
  for (const { id, attribute, key, text, digest } of declared.values()) {
    const old = before.get(id);
    if (inventory.entries.get(id)?.digest === digest) texts[attribute][key] = text;
    else if (old?.attribute === attribute) texts[attribute][key] = old.text;
  }
  return {
    ...texts,
    secret_fields: secretFields(texts.secrets, prior) as Record<string, string>,
    drift: inventory.unfinished(declared),
    inventory: String(inventory),
  };
}

export async function destroy(
  state: ManifestsState,
  { session, diagnostics, notes }: ResourceCall<Session>,
): Promise<void> {
  const run = ProviderRun.of(session);
  if (!notes.isDestroyed) {
    // This is a replacement, as after a taint. The creation that follows deletes only what has left the code.
    run.replaced.set(state.name, state);
    return;
  }

  const context = new Context(run, state, state);
  const journal = new Journal(context);
  await Promise.all([inheritFromHelm(context), journal.recover()]);
  const isStackDestroyed = run.stack.has(state.name);
  warnOfKept(state, await prune(context, [...context.inventory.entries.values()], { isStackDestroyed }), diagnostics);
  await Promise.all([deleteHelmRecords(context), journal.remove()]);
}
