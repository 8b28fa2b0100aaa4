import type { Reset } from "./choose";

export type Values = Record<string, unknown>;

/** An entry of `resource_changes` in the output of `terraform show -json`. */
export interface ResourceChange {
  readonly address: string;
  readonly previous_address?: string;
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly action_reason?: string;
  readonly change: {
    readonly actions: string[];
    readonly before: Values | null;
    readonly after: Values | null;
    readonly after_unknown?: Values;
    readonly importing?: object;
  };
}

export interface Plan {
  readonly resource_changes?: ResourceChange[];
  /** What refresh found changed outside Terraform. */
  readonly resource_drift?: ResourceChange[];
}

/** `completes` is for a reset that OVH finished after an earlier run had stopped waiting for it. */
export type Effect = "fires" | "resumes" | "completes" | "nothing";

export function changesOf(plan: Plan): ResourceChange[] {
  return (plan.resource_changes ?? []).filter((entry) => entry.mode === "managed" && verbOf(entry) !== "no-op");
}

export function entryOf(plan: Plan, { address }: Reset): ResourceChange | undefined {
  return plan.resource_changes?.find((entry) => entry.address === address);
}

export function verbOf({ change: { actions, importing }, previous_address }: ResourceChange): string {
  if (actions.length > 1) return "replace";
  if (actions[0] !== "no-op") return actions[0];
  return importing ? "import" : previous_address ? "move" : "no-op";
}

/** What the planned change of a reset resource does to its cluster. */
export function effectOf(entry: ResourceChange | undefined): Effect {
  const { before, after, after_unknown } = entry?.change ?? {};
  // An unknown cluster is a new one, which is never reset.
  if (!after?.kube_id) return "nothing";
  const stage = before?.kube_id === after.kube_id && (before.pending as { stage: string } | null)?.stage;
  if (after_unknown?.reset_id === true) return stage === "running" ? "resumes" : "fires";
  return stage === "finished" ? "completes" : "nothing";
}

/** The cluster that a reset is planned on. It has a name only if the same stack manages it. */
export function clusterOf(plan: Plan, entry: ResourceChange): { id: string; name?: string } {
  const id = String(entry.change.after?.kube_id);
  const cluster = plan.resource_changes?.find(
    ({ type, change }) => type === "ovhkube_cluster" && change.before?.id === id,
  );
  return { id, name: (cluster?.change.before?.name as string | null | undefined) || undefined };
}

export function listChanges(changes: ResourceChange[]): string {
  return changes.map((entry) => `\n  ${verbOf(entry).padEnd("replace".length)}  ${entry.address}`).join("");
}
