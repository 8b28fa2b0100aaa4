import type { HeldResets } from "../../rules/reset-request";
import type { PlannedChange } from "../errors";
import {
  changesOf,
  describeActions,
  describeChange,
  type Plan,
  type ResourceChange,
  type Values,
} from "../project/plan";
import { blocksOf, dependentsOf, referencesIn } from "../project/references";
import type { Stack } from "../project/stacks";

const WIPE_TYPE = "ovhkube_reset";
/** The types of the resources, which are also those of the actions. */
export const RESET_TYPES = [WIPE_TYPE, "ovhkube_kubeconfig_reset"];
/** It fires a rotation that was lost from state. */
const WITNESS_TYPE = "ovhkube_reset_witness";

/** `resumes` waits for a reset that an earlier run has sent. */
export type ResetEffect = "fires" | "resumes" | "nothing";

/** What the planned change of a resource does in the way of a reset. */
export function effectOf(entry: ResourceChange | undefined): ResetEffect {
  const { before, after, after_unknown } = entry?.change ?? {};
  const isReset = entry !== undefined && [...RESET_TYPES, WITNESS_TYPE].includes(entry.type);
  // An unknown cluster is a new one, which is never reset.
  if (!isReset || !after?.kube_id || after_unknown?.reset_id !== true) return "nothing";
  const isRunning = before?.kube_id === after.kube_id && stageOf(before) === "running";
  return isRunning ? "resumes" : "fires";
}

/** How far the reset had come that a resource has on record as unfinished. */
export function stageOf(attributes: Values | null | undefined): string | undefined {
  return (attributes?.pending as { stage: string } | null | undefined)?.stage;
}

export function isOneOf(entry: ResourceChange, resets: HeldResets[]): boolean {
  const kind = entry.type === WIPE_TYPE ? "wipe" : "rotation";
  return resets.some((reset) => reset.kind === kind && reset.kubeId === entry.change.after?.kube_id);
}

/** Every way in which a plan resets a cluster, by a resource or by an action, but for the resources that `isExpected`. */
export function resetsIn(
  plan: Plan,
  stack: Stack,
  isExpected: (entry: ResourceChange) => boolean = () => false,
): PlannedChange[] {
  const resources = changesOf(plan).filter((entry) => effectOf(entry) !== "nothing" && !isExpected(entry));
  const actions = plan.action_invocations?.filter(({ type }) => RESET_TYPES.includes(type));
  return [...resources.map((entry) => describeChange(stack, entry)), ...describeActions(stack, actions)];
}

/** The resets that a change of `sources` would set off, through a trigger or an action. No plan shows them until then. */
export function resetsSetOffBy(stack: Stack, sources: string[]): PlannedChange[] {
  const isReset = (address: string): boolean => RESET_TYPES.includes(address.replace(/^action\./, "").split(".")[0]);
  const triggered = [...dependentsOf(stack, sources)].filter(
    (address) => isReset(address) && !sources.includes(address),
  );
  return [
    ...triggered.map((address) => ({ stack: stack.name, address, action: "update" })),
    ...actionsSetOffBy(stack, sources).filter(({ address }) => isReset(address)),
  ];
}

/** The actions that a change of `sources` may invoke. */
export function actionsSetOffBy(stack: Stack, sources: string[]): PlannedChange[] {
  const blocks = blocksOf(stack);
  const references = [...dependentsOf(stack, sources)].flatMap((address) => referencesIn(blocks.get(address)));
  const actions = new Set(references.filter((reference) => /^action\.[\w-]+\.[\w-]+$/.test(reference)));
  return [...actions].map((address) => ({ stack: stack.name, address, action: "invoke" }));
}
