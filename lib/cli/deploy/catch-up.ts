import { blockOf, changesOf, listChanges, type Plan, type ResourceChange, verbOf } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";
import type { Terraform } from "../../operations/project/terraform";
import { approve, type Consent } from "./approval";
import { type Causes, kubeconfigsOf, unrelatedChanges } from "./consequences";
import { Dependents } from "./dependents";
import { effectOf } from "./effect";

/** Each apply may uncover more, as with modules within modules. A stack that needs more than this never settles. */
const MAX_APPLIES = 3;

export type Engine = Pick<Terraform, "stack" | "plan" | "apply">;

export interface Backlog {
  readonly causes: Causes;
  /** Limits the plans to these addresses. */
  readonly targets?: string[];
  /** The plan that the user approved for this stack, if any. */
  readonly approved?: Plan;
  /** Whether that plan was applied in full, so that only a check is left. */
  readonly isApplied?: boolean;
  /** Whether only an empty plan shows that the work is done, as after a wipe. */
  readonly untilEmpty?: boolean;
}

export interface CaughtUp {
  /** Those that were applied, or begun. */
  readonly plans: Plan[];
  /** Why the stack is still behind. */
  readonly problem?: string;
}

/** Deploys what a reset or a revocation has caused in one stack. It never fires a reset. */
export async function catchUp(
  terraform: Engine,
  backlog: Backlog,
  consent: Consent,
  signal: AbortSignal,
): Promise<CaughtUp> {
  const { stack } = terraform;
  const plans: Plan[] = [];
  try {
    for (let isApplied = backlog.isApplied; ; isApplied = true) {
      console.error(`\nPlanning what is left to do in stack ${stack.name}...`);
      const plan = await terraform.plan(targeting(backlog.targets));
      const changes = changesOf(plan);
      if (isApplied && isSettled(plan, stack)) return { plans };
      if (plans.length === MAX_APPLIES)
        throw new Error(`its plan is not empty after ${MAX_APPLIES} more applies:${listChanges(changes)}`);

      const reset = changes.find((entry) => effectOf(entry) === "fires");
      if (reset) throw new Error(`its plan would fire ${reset.address}. Deploy only if you mean that.`);
      const unrelated = unrelatedChanges(plan, stack, backlog.causes).filter(
        (entry) => !isForeseen(entry, backlog.approved),
      );
      if (consent.showPlan) console.log(plan.text);
      if (unrelated.length > 0) {
        if (!consent.includeOtherChanges) throw new Error(`its plan has unrelated changes:${listChanges(unrelated)}`);
        console.log(`These unrelated changes go along:${listChanges(unrelated)}`);
        await approve("Apply them?", "yes", consent, signal);
      }
      plans.push(plan);
      if (!(await terraform.apply(plan)).succeeded) throw new Error("its apply did not finish.");
      if (!backlog.untilEmpty || changes.length === 0) return { plans };
    }
  } catch (error) {
    return { plans, problem: (error as Error).message };
  }
}

export function targeting(addresses: string[] = []): string[] {
  return addresses.map((address) => `-target=${address}`);
}

/** What takes its value from an admin kubeconfig changes in every plan. */
function isSettled(plan: Plan, stack: Stack): boolean {
  const restless = new Dependents(plan, stack, kubeconfigsOf(stack));
  return changesOf(plan).every((entry) => entry.change.before && restless.has(blockOf(entry)));
}

/** The code is the same as in the approved plan. So what that left alone, and is now missing, was lost to the reset. */
function isForeseen(entry: ResourceChange, approved?: Plan): boolean {
  const earlier = approved?.resource_changes?.find(({ address }) => address === entry.address);
  return earlier !== undefined && (verbOf(earlier) !== "no-op" || verbOf(entry) === "create");
}
