import { randomUUID } from "node:crypto";
import type { Node } from "../../ovh/model";
import { reasonsIn } from "../../rules/reasons";
import { REQUEST_VARIABLE, requestValue } from "../../rules/reset-request";
import { type Consent, NOTHING_CHANGED } from "../deploy/approval";
import { targeting } from "../deploy/catch-up";
import { unrelatedChanges } from "../deploy/consequences";
import { effectOf, firesWipe } from "../deploy/effect";
import type { Project } from "../../operations/project";
import { changesOf, entryOf, listChanges, type Plan, type ResourceChange } from "../../operations/project/plan";
import type { SavedPlan } from "../../operations/project/terraform";
import { WIPE } from "./kinds";
import { deployCommand, type Sighting, type Target } from "./target";
import { type Use, usesOf } from "./uses";

/** A cluster and what the project has in it, before anything is changed. */
export interface Survey {
  readonly target: Target;
  readonly before: Sighting;
  readonly nodes: Node[];
  /** That of the reset's own stack is first. */
  readonly uses: Use[];
}

/** A reset that is planned and judged, and waits for approval. */
export interface Proposal extends Survey {
  readonly plan: SavedPlan;
  /** Whether the plan holds the reset and nothing that follows from it. */
  readonly isAlone: boolean;
  readonly unrelated: ResourceChange[];
}

export async function survey(project: Project, target: Target): Promise<Survey> {
  const [before, nodes = []] = await Promise.all([target.look(), target.api?.listNodes().catch(() => undefined)]);
  return { target, before, nodes, uses: await usesOf(project, target, before.admin) };
}

/** Plans the reset, and refuses a plan that does more or less than was asked. */
export async function propose(project: Project, surveyed: Survey, consent: Consent): Promise<Proposal> {
  const { reset } = surveyed.target;
  console.error(`Planning ${reset.address} in stack ${reset.stack.name}...`);
  const widest = consent.only ? [...reset.resources, ...tokenTargets(surveyed.uses[0])] : undefined;
  let proposal: Proposal | undefined;
  try {
    proposal = await attempt(surveyed, widest, false);
  } catch (error) {
    project.signal.throwIfAborted();
    const isDown = reasonsIn((error as Error).message).includes("api-server-down");
    if (!isDown && !consent.only) throw error;
    if (isDown)
      console.error("The API server does not answer, so the reset is planned alone, and the rest after it...");
  }
  // A target takes along all that it depends on, which for a token may be the very thing that is broken.
  if (!proposal || (consent.only && proposal.unrelated.length > 0))
    proposal = await attempt(surveyed, reset.resources, true);

  const { plan, unrelated } = proposal;
  const wipe = changesOf(plan).find((entry) => firesWipe(entry) && entry.address !== reset.address);
  if (wipe) {
    throw new Error(
      `The plan would also fire ${wipe.address} and erase cluster ${wipe.change.after?.kube_id}, which this command ` +
        `never does unasked. Untaint it or put its trigger back, or deploy if you mean it. ${NOTHING_CHANGED}`,
    );
  }
  if (unrelated.length === 0 || consent.includeOtherChanges) return proposal;
  const emergency = reset.kind === WIPE || consent.only ? "" : " In an emergency, --only leaves them out.";
  throw new Error(
    `The plan has changes that are unrelated to the ${reset.kind.name}:${listChanges(unrelated)}\n` +
      `Undo or deploy them first, or give --include-other-changes.${emergency} ${NOTHING_CHANGED}`,
  );
}

/** What `--only` applies in a stack, besides the rotation. */
export function tokenTargets({ reissued }: Use): string[] {
  return reissued.flatMap(({ resources }) => resources);
}

async function attempt(surveyed: Survey, targets: string[] | undefined, isAlone: boolean): Promise<Proposal> {
  const { target } = surveyed;
  const { reset, terraform } = target;
  // A change of the guard makes Terraform save its state before the reset is sent.
  const guards = reset.resources.filter((address) => address.startsWith("terraform_data."));
  // A low-level resource may not know its own address, and so cannot tell that the request is for it.
  const [type, name] = reset.address.split(".");
  const hearsRequest = reset.stack.configuration.resource?.[type]?.[name]?.guard_key === reset.address;
  const replaced = hearsRequest ? guards : [reset.address];
  const plan = await terraform.plan([...replaced.map((address) => `-replace=${address}`), ...targeting(targets)], {
    [REQUEST_VARIABLE]: requestValue(randomUUID(), reset.address),
  });
  const problem = whyNotAsAsked(plan, surveyed);
  if (problem) throw new Error(`No ${reset.kind.name} would fire: ${problem} ${NOTHING_CHANGED}`);
  return { ...surveyed, plan, isAlone, unrelated: await unrelatedIn(plan, surveyed, targets) };
}

function whyNotAsAsked(plan: Plan, { target: { reset, id }, before }: Survey): string | undefined {
  const entry = entryOf(plan, reset);
  if (entry?.change.after_unknown?.kube_id) {
    return `the plan creates or replaces the cluster, and a new cluster is never reset. Run ${deployCommand(reset)} if you mean that.`;
  }
  if (entry?.change.after?.kube_id !== id) return `${reset.address} now names another cluster. Deploy that first.`;
  if (effectOf(entry) === "nothing") return `the provider holds it back.\n${(plan as SavedPlan).text}`;
  const planned = entry.change.before?.live_contents_id;
  const isOvertaken = planned && before.contentsId && planned !== before.contentsId;
  return isOvertaken ? "the cluster has just been wiped. Run this again to wipe it once more." : undefined;
}

/** A plan without the reset shows exactly what else is pending, but takes as long again. */
async function unrelatedIn(plan: Plan, { target, uses }: Survey, targets?: string[]): Promise<ResourceChange[]> {
  const { reset, terraform, id, pendingStage } = target;
  const { stack, kind } = reset;
  // Rotations of one cluster that are due together make one.
  const twins = stack.inventory.resets.filter(
    (other) => kind !== WIPE && other.kind === kind.name && entryOf(plan, other)?.change.after?.kube_id === id,
  );
  const requested = [reset, ...twins].flatMap(({ resources }) => resources);
  const { changed, lost } = uses[0].effectsOf(kind);
  const past = pendingStage ? [...changed, reset.address] : [];
  const judged = unrelatedChanges(plan, stack, {
    requested,
    planned: changed,
    past,
    lost,
    isHalfDone: Boolean(pendingStage),
  });

  // In the library's own resources, no edit can hide behind a value that the reset makes unknown.
  const { resets, connections, accounts } = stack.inventory;
  const transparent = new Set([...resets, ...connections, ...accounts].flatMap(({ resources }) => resources));
  if (changesOf(plan).every(({ address }) => transparent.has(address))) return judged;

  console.error("Planning without the reset, to see what else would change...");
  const plain = await terraform.plan(targeting(targets));
  const isOwedAnyway = changesOf(plain).some(
    (entry) => requested.includes(entry.address) && effectOf(entry) !== "nothing",
  );
  return isOwedAnyway ? judged : unrelatedChanges(plain, stack);
}
