import type { Project } from "../../operations/project";
import type { Plan } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";
import type { Debt } from "../proof/outcome";
import type { CaughtUp } from "./catch-up";
import { mentions } from "./dependents";

/** How other stacks refer to the outputs that these plans change. */
export function changedOutputs(stack: Stack, plans: Plan[]): string[] {
  return plans
    .flatMap(({ output_changes = {} }) => Object.entries(output_changes))
    .filter(([, { actions }]) => actions[0] !== "no-op")
    .map(([name]) => `data.terraform_remote_state.cross-stack-reference-input-${stack.name}.outputs.${name}`);
}

/** Those of `addresses` that a stack's code refers to. */
export function usedBy(stack: Stack, addresses: string[]): string[] {
  const text = addresses.length > 0 ? JSON.stringify(stack.configuration) : "";
  return addresses.filter((address) => mentions(text, address));
}

/**
 * Visits the other stacks that a change leaves behind: those in `affected`, and those that read a changed output.
 * Each is deployed through `deploy`, which gets those outputs. Without it, they are only listed.
 */
export async function followUp(
  project: Project,
  origin: { readonly stack: Stack; readonly plans: Plan[] },
  affected: Stack[],
  deploy?: (stack: Stack, outputs: string[]) => Promise<CaughtUp>,
): Promise<Debt[]> {
  const changed = changedOutputs(origin.stack, origin.plans);
  const debts: Debt[] = [];
  for (const stack of inDependencyOrder(project.stacks).filter((other) => other !== origin.stack)) {
    const outputs = usedBy(stack, changed);
    if (!affected.includes(stack) && (outputs.length === 0 || (await isUndeployed(project, stack)))) continue;
    const { plans, problem } = deploy
      ? await deploy(stack, outputs)
      : { plans: [], problem: "it has not been deployed since. Next time, give --all-stacks." };
    changed.push(...changedOutputs(stack, plans));
    if (problem) debts.push({ stack: stack.name, reason: problem });
  }
  return debts;
}

async function isUndeployed(project: Project, stack: Stack): Promise<boolean> {
  const state = await project
    .terraform(stack)
    .state()
    .catch(() => undefined);
  return state?.instances.length === 0;
}

function inDependencyOrder(stacks: Stack[]): Stack[] {
  const ordered = new Set<Stack>();
  const visit = (stack: Stack): void => {
    if (ordered.has(stack)) return;
    stacks.filter(({ name }) => stack.dependencies.includes(name)).forEach(visit);
    ordered.add(stack);
  };
  stacks.forEach(visit);
  return [...ordered];
}
