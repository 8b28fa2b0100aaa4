import type { PlannedChange } from "../errors";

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

export interface ValueChange {
  readonly actions: string[];
  readonly before?: unknown;
  readonly after?: unknown;
  /** The shape of `after`, with `true` wherever that is unknown until apply. */
  readonly after_unknown?: unknown;
}

export interface ActionInvocation {
  readonly address: string;
  readonly type: string;
}

/** The output of `terraform show -json`. A plan with no changes has none of these. */
export interface Plan {
  readonly resource_changes?: ResourceChange[];
  readonly output_changes?: Record<string, ValueChange>;
  readonly action_invocations?: ActionInvocation[];
  /** State after refresh, with the data sources that the plan has read. */
  readonly prior_state?: {
    readonly values?: { readonly root_module: { readonly resources?: { type: string; values?: Values }[] } };
  };
  readonly configuration?: { readonly root_module: { readonly resources?: ConfiguredResource[] } };
}

export interface ConfiguredResource {
  readonly address: string;
  /** Each argument is `{ references }` or `{ constant_value }`, and a nested block holds more arguments. */
  readonly expressions?: Values;
}

/** The block of the stack that an entry comes from: its resource, or its outermost module. */
export function blockOf({ address }: ResourceChange): string {
  return address.split("[")[0].split(".").slice(0, 2).join(".");
}

export function changesOf(plan: Plan): ResourceChange[] {
  return (plan.resource_changes ?? []).filter((entry) => entry.mode === "managed" && verbOf(entry) !== "no-op");
}

export function entryOf(plan: Plan, { address }: { readonly address: string }): ResourceChange | undefined {
  return plan.resource_changes?.find((entry) => entry.address === address);
}

export function verbOf({ change: { actions, importing }, previous_address }: ResourceChange): string {
  if (actions.length > 1) return "replace";
  if (actions[0] !== "no-op") return actions[0];
  return importing ? "import" : previous_address ? "move" : "no-op";
}

export function describeChange(stack: { readonly name: string }, entry: ResourceChange): PlannedChange {
  return { stack: stack.name, address: entry.address, action: verbOf(entry) };
}

export function describeActions(stack: { readonly name: string }, actions: ActionInvocation[] = []): PlannedChange[] {
  return actions.map(({ address }) => ({ stack: stack.name, address, action: "invoke" }));
}
