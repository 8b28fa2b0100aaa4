import { announcement, clusterTitle, confirm } from "./approval";
import type { Reset } from "./choose";
import { otherChanges, unexplainedChanges } from "./consequences";
import { WIPE } from "./kinds";
import { DEPLOY_MUST_FOLLOW, ExitError } from "../project/exit";
import { changesOf, entryOf, listChanges, type ResourceChange } from "../project/plan";
import type { SavedPlan, Terraform } from "../project/terraform";
import { clusterOf, effectOf } from "./effect";

/** The summary of the provider's error, which stops any plan that would refresh the cluster's contents. */
const API_SERVER_DOWN = "The API server does not answer";
const NOTHING_CHANGED = "Nothing was changed.";

export interface ApprovalOptions {
  readonly yes?: boolean;
  readonly includeOtherChanges?: boolean;
}

/** Plans one reset, has it approved, and applies it. */
export class ResetJob {
  private readonly deploy: string;

  constructor(
    private readonly reset: Reset,
    private readonly terraform: Terraform,
    private readonly options: ApprovalOptions,
    private readonly signal: AbortSignal,
  ) {
    this.deploy = `"cdktf deploy ${reset.stack.name}"`;
  }

  async run(): Promise<void> {
    const { kind, address, stack } = this.reset;
    console.error(`Planning ${address} in stack ${stack.name}...`);
    await this.terraform.init();
    const { plan, scope } = await this.planReset();
    const entry = entryOf(plan, this.reset);
    if (!entry || effectOf(entry) === "nothing") throw new Error(`${this.whyNothingFires(entry)} ${NOTHING_CHANGED}`);
    const unrelated = await this.unrelatedChanges(plan, scope);
    this.refuseUnwanted(plan, unrelated);

    console.log(plan.text);
    if (unrelated.length > 0) console.log(`These unrelated changes go along:${listChanges(unrelated)}\n`);
    console.log(`${announcement(plan, entry, this.reset)}\n`);
    const { id, name = id } = clusterOf(plan, entry);
    await this.approve("Apply this plan?", kind.losesData ? name.trim() : "yes");
    if (!(await this.terraform.apply(plan))) {
      throw new Error(
        `The apply did not finish. Run ${this.deploy} next: it resumes a ${kind.noun} that was sent, without ` +
          "sending it twice, and its plan says if one is still to fire.",
      );
    }

    const done = `The ${kind.noun} of ${clusterTitle(plan, entry)} is done`;
    if (scope.length > 0) {
      await this.deployTheRest().catch((cause: Error) => {
        const next = `A deploy must follow: run ${this.deploy}, and not this command again.`;
        throw new ExitError(
          DEPLOY_MUST_FOLLOW,
          `${done}, but the rest of the stack is not.\n${cause.message}\n${next}`,
        );
      });
    }
    console.log(`\n${done}.`);
  }

  private async planReset(): Promise<{ plan: SavedPlan; scope: string[] }> {
    const { address } = this.reset;
    try {
      return { plan: await this.terraform.plan(`-replace=${address}`), scope: [] };
    } catch (error) {
      if (!(error as Error).message.includes(API_SERVER_DOWN)) throw error;
      console.error(`${API_SERVER_DOWN}, so the reset is planned alone, and the rest of the stack after it...`);
      const scope = [`-target=${address}`];
      return { plan: await this.terraform.plan(`-replace=${address}`, ...scope), scope };
    }
  }

  private whyNothingFires(entry: ResourceChange | undefined): string {
    const { kind, address } = this.reset;
    const start = `No ${kind.noun} would fire:`;
    if (entry?.change.after_unknown?.kube_id) {
      return `${start} the plan creates or replaces the cluster, and a new cluster is never reset. Run ${this.deploy} if you mean that.`;
    }
    if (entry?.change.before) return `${start} ${address} has skip set, or now names another cluster.`;
    return `${start} ${address} is not deployed yet, and declaring it calls nothing. Run ${this.deploy}, and then this command again.`;
  }

  private async unrelatedChanges(plan: SavedPlan, scope: string[]): Promise<ResourceChange[]> {
    const planned = new Set(otherChanges(plan, this.reset).map(({ address }) => address));
    if (planned.size === 0) return [];
    console.error("Planning without the reset, to see what else would change...");
    const plain = await this.terraform.plan(...scope);
    const isOwedAnyway = effectOf(entryOf(plain, this.reset)) !== "nothing";
    return isOwedAnyway ? unexplainedChanges(plan, this.reset) : otherChanges(plain, this.reset);
  }

  private refuseUnwanted(plan: SavedPlan, unrelated: ResourceChange[], outcome = ` ${NOTHING_CHANGED}`): void {
    const wipe = otherChanges(plan, this.reset).find(
      (entry) => entry.type === WIPE.resourceType && effectOf(entry) === "fires",
    );
    if (wipe) {
      throw new Error(
        `The plan would also fire ${wipe.address} and erase ${clusterTitle(plan, wipe)}, which this command never ` +
          `does unasked. Untaint it or put its trigger back, or deploy if you mean it.${outcome}`,
      );
    }
    if (unrelated.length === 0 || this.options.includeOtherChanges) return;
    const advice = outcome && `\nUndo or deploy them first, or give --include-other-changes.${outcome}`;
    throw new Error(
      `The plan has changes that are unrelated to the ${this.reset.kind.noun}:${listChanges(unrelated)}${advice}`,
    );
  }

  private async approve(question: string, answer: string): Promise<void> {
    if (this.options.yes || (await confirm(question, answer, this.signal))) return;
    throw new Error("Declined: the plan was not applied.");
  }

  private async deployTheRest(): Promise<void> {
    console.error("\nPlanning the rest of the stack...");
    const plan = await this.terraform.plan();
    const own = entryOf(plan, this.reset);
    if (effectOf(own) === "fires") throw new Error(`Its plan would fire ${this.reset.address} a second time.`);
    this.refuseUnwanted(plan, unexplainedChanges(plan, this.reset), "");
    // With no change to a resource, the apply only brings outputs up to date.
    if (changesOf(plan).length > 0) console.log(plan.text);
    if (otherChanges(plan, this.reset).length > 0) await this.approve("Apply the rest?", "yes");
    if (!(await this.terraform.apply(plan))) throw new Error("Its apply did not finish.");
  }
}
