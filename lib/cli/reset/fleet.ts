import { approve, type Consent, NOTHING_CHANGED } from "../deploy/approval";
import type { Project } from "../../operations/project";
import { listChanges } from "../../operations/project/plan";
import { closingLine, describeProof, type Outcome, shortfallOf } from "../proof/outcome";
import type { ReportEntry } from "../proof/report";
import { columns, counted } from "../text";
import { ResetJob } from "./carry-out";
import type { Reset } from "./choose";
import { WIPE } from "./kinds";
import { findLosses, type Losses } from "../../operations/reset/losses";
import { type Proposal, propose, type Survey, survey } from "./proposal";
import { summarize, summarizeFleet } from "./summary";
import { adminClient, Target } from "./target";

const HOUR_MS = 3_600_000;

export interface FleetOptions extends Consent {
  /** In milliseconds. */
  readonly olderThan?: number;
}

/** What a cluster needs. */
type Step = { readonly skip: string } | { readonly finish: Survey } | { readonly fire: Proposal };

/** Takes resets one at a time, and stops at the first that does not end well. One reset is a fleet of one. */
export class Fleet {
  constructor(
    private readonly project: Project,
    private readonly resets: Reset[],
    private readonly options: FleetOptions,
    /** It gets one for each reset, kept up to date. */
    private readonly entries: ReportEntry[],
  ) {
    entries.push(...resets.map(({ path }): ReportEntry => ({ target: path, result: "not reached" })));
  }

  async run(): Promise<void> {
    const { yes, dryRun } = this.options;
    try {
      // With nobody to ask, each cluster is planned when its turn comes.
      const shown = yes && !dryRun ? undefined : await this.preview();
      if (dryRun) return console.log(`This was a dry run. ${NOTHING_CHANGED}`);
      for (const index of this.resets.keys()) await this.attend(index, () => this.take(index, shown));
    } finally {
      if (this.resets.length > 1) console.log(`\n${this.table()}`);
    }
  }

  /** Plans every cluster, shows it all, and asks once. */
  private async preview(): Promise<Step[]> {
    const { project, options } = this;
    const steps: Step[] = [];
    for (const index of this.resets.keys())
      await this.attend(index, async () => void steps.push(await this.stepFor(index)));
    const proposals = steps.flatMap((step) => ("fire" in step ? [step.fire] : []));
    if (proposals.length > 1 && options.showPlan) for (const { plan } of proposals) console.log(plan.text);
    if (proposals.length > 1) console.log(summarizeFleet(proposals, project.stacks, options));
    else if (proposals.length > 0) await this.show(proposals[0]);

    for (const [index, step] of steps.entries()) {
      if ("finish" in step) console.log(finishing(step.finish));
      if ("skip" in step && options.dryRun) this.skip(index, step.skip);
      else if (options.dryRun) this.note(index, { result: "planned" });
    }
    const count = steps.filter((step) => !("skip" in step)).length;
    if (options.dryRun || count === 0) return steps;
    const wiped = proposals.find(({ target }) => target.reset.kind === WIPE)?.target;
    const question = wiped ? "Wipe this cluster?" : `Rotate ${count > 1 ? counted(count, "cluster") : "this cluster"}?`;
    await approve(question, wiped ? (wiped.name ?? wiped.id).trim() : "yes", options, project.signal);
    return steps;
  }

  private async take(index: number, shown?: Step[]): Promise<void> {
    const { project, options } = this;
    project.signal.throwIfAborted();
    // A plan is out of date once another cluster has had its turn.
    const isFresh = shown && ("skip" in shown[index] || shown.slice(0, index).every((step) => "skip" in step));
    const step = isFresh ? shown[index] : await this.stepFor(index);
    if ("skip" in step) return this.skip(index, step.skip);
    if ("fire" in step && shown) refuseUnseen(step.fire, shown[index]);
    else if ("fire" in step) await this.show(step.fire);
    else if (!shown) console.log(finishing(step.finish));

    this.note(index, { startedAt: new Date().toISOString() });
    const surveyed = "fire" in step ? step.fire : step.finish;
    const job = new ResetJob(project, surveyed, options);
    const outcome: Outcome = await ("fire" in step ? job.fire(step.fire) : job.finish());
    const isOpen =
      "finish" in step && outcome.stacksToDeploy.some(({ stack }) => stack === surveyed.target.reset.stack.name);
    const done = `The ${"finish" in step ? "earlier " : ""}${surveyed.target.reset.kind.name} of ${surveyed.target.title} ${isOpen ? "was sent" : "is done"}`;
    const shortfall = shortfallOf(outcome, done);
    const unchecked = outcome.credentials.filter(({ verdict }) => verdict === "not checked").length;
    const note =
      shortfall?.message.split("\n")[0] ??
      (unchecked > 0 ? `${counted(unchecked, "credential")} not checked` : undefined);
    this.note(index, {
      ...outcome,
      result: shortfall ? "incomplete" : "done",
      note,
      finishedAt: new Date().toISOString(),
    });
    console.log(`\n${describeProof(outcome)}\n`);
    if (shortfall) throw shortfall;
    console.log(closingLine(outcome, done));
  }

  private async stepFor(index: number): Promise<Step> {
    const { project, options, entries } = this;
    const target = await Target.open(project, this.resets[index]);
    this.note(index, { cluster: { id: target.id, name: target.name } });
    const twin = entries.slice(0, index).find(({ cluster }) => cluster?.id === target.id);
    if (twin) return { skip: `${twin.target} is for the same cluster` };

    const surveyed = await survey(project, target);
    if (options.olderThan !== undefined) {
      if (target.pendingStage === "running" || target.pendingStage === "finished") return { finish: surveyed };
      const { cluster, admin, problem } = surveyed.before;
      if (!cluster || !admin || !target.api)
        throw new Error(`Cannot tell the age of the CA of ${target.title}: ${problem}`);
      // A CA's validity may be backdated, but it is no older than its cluster.
      const age = (await target.api.now()) - Math.max(admin.caIssuedAt.getTime(), Date.parse(cluster.createdAt));
      if (age <= options.olderThan) {
        const isBehind = surveyed.uses.some((use) => use.isBehind(admin.caFingerprint));
        return isBehind ? { finish: surveyed } : { skip: `its CA is ${ageInWords(age)} old` };
      }
    }
    return { fire: await propose(project, surveyed, options) };
  }

  private async show(proposal: Proposal): Promise<void> {
    if (this.options.showPlan) console.log(proposal.plan.text);
    const losses = proposal.target.reset.kind === WIPE ? await this.lossesOf(proposal) : undefined;
    console.log(summarize(proposal, this.project.stacks, this.options, losses));
  }

  private async lossesOf({ before: { admin, problem = "" }, uses }: Proposal): Promise<Losses | string> {
    if (!admin || problem) return problem;
    const declared = uses.flatMap(({ contents }) => contents);
    return findLosses(adminClient(admin, this.project.signal), declared).catch((error: Error) => error.message);
  }

  private async attend(index: number, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const note = (error as Error).message.split("\n")[0];
      if (this.entries[index].result === "not reached") this.note(index, { result: "failed", note });
      throw error;
    }
  }

  private skip(index: number, reason: string): void {
    this.note(index, { result: "skipped", note: reason });
    console.log(`Skipped ${this.resets[index].path}: ${reason}.`);
  }

  private note(index: number, changes: Partial<ReportEntry>): void {
    this.entries[index] = { ...this.entries[index], ...changes };
  }

  private table(): string {
    const rows = this.entries.map(({ target, cluster, result, note = "" }, index) => {
      const name = cluster?.name ?? this.resets[index].cluster?.detail ?? cluster?.id ?? "-";
      return [name, target, result, result === "failed" || result === "incomplete" ? "see below" : note];
    });
    return columns([["CLUSTER", "ROTATION", "RESULT", ""], ...rows]);
  }
}

function finishing({ target }: Survey): string {
  return `An earlier rotation of ${target.title} is not finished. This run finishes it, and sends no other.`;
}

/** The approval covers the unrelated changes that were shown, and no others. */
function refuseUnseen({ unrelated }: Proposal, shown: Step): void {
  const seen = new Set("fire" in shown ? shown.fire.unrelated.map(({ address }) => address) : []);
  const unseen = unrelated.filter(({ address }) => !seen.has(address));
  if (unseen.length > 0)
    throw new Error(`The plan has gained unrelated changes since you approved it:${listChanges(unseen)}`);
}

function ageInWords(ms: number): string {
  const hours = Math.max(0, Math.floor(ms / HOUR_MS));
  return hours >= 48 ? counted(Math.floor(hours / 24), "day") : counted(hours, "hour");
}
