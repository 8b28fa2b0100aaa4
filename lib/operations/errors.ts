/** A change that a plan holds, such as `update helm_release.app` in stack `prod`. */
export interface PlannedChange {
  readonly stack: string;
  readonly address: string;
  /** `create`, `update`, `replace`, `delete`, `forget`, `move`, `import`, or `invoke` for an action. */
  readonly action: string;
}

/** Why an operation stopped. With a code that begins with `reset-` or `revocation-`, it had begun to apply. */
export type OperationErrorCode =
  | "not-deployed"
  | "cannot-plan"
  | "remote-runs"
  | "unrelated-changes"
  | "other-reset"
  | "would-not-fire"
  | "cannot-tell"
  | "token-leaves-run"
  | "declined"
  | "stack-changed"
  | "reset-not-carried-out"
  | "reset-overtaken"
  | "reset-unfinished"
  | "reset-failed"
  | "reset-unknown"
  | "revocation-unfinished";

export interface OperationErrorOptions extends ErrorOptions {
  readonly changes?: PlannedChange[];
}

/** An operation was refused, declined or cut short. The message says what happened to the cluster, and what to do. */
export class OperationError extends Error {
  override readonly name = "OperationError";
  /** The changes that stand in the way, for `unrelated-changes` and `other-reset`. */
  readonly changes: PlannedChange[];

  constructor(
    readonly code: OperationErrorCode,
    message: string,
    options: OperationErrorOptions = {},
  ) {
    super(message, options);
    this.changes = options.changes ?? [];
  }
}

/** Terraform, OpenTofu or synth failed, or did not end in time. */
export class ProgramError extends Error {
  override readonly name = "ProgramError";

  constructor(
    message: string,
    /** All that the program printed. */
    readonly output: string,
  ) {
    super(message);
  }
}

export const NOTHING_CHANGED = "Nothing was changed.";

export function listChanges(changes: PlannedChange[]): string {
  return changes.map(({ action, address }) => `\n  ${action.padEnd("replace".length)}  ${address}`).join("");
}

/** An error, and then each of its causes. */
export function causesOf(error: unknown): Error[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}
