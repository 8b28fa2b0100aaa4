import { createInterface } from "node:readline";

export const NOTHING_CHANGED = "Nothing was changed.";

/** The flags by which a user says how far a command may go. */
export interface Consent {
  readonly yes?: boolean;
  readonly includeOtherChanges?: boolean;
  readonly allStacks?: boolean;
  readonly only?: boolean;
  readonly showPlan?: boolean;
  readonly dryRun?: boolean;
}

/** Refuses before any work is done, where nobody could answer the question. */
export function demandTerminal(noun: string, { yes, dryRun }: Consent): void {
  if (yes || dryRun || process.stdin.isTTY) return;
  throw new Error(`There is no terminal on which to confirm the ${noun}. Give --yes to go on without asking.`);
}

/** Asks for one exact answer on the terminal. Any other, or the end of input, is a no. */
export async function approve(
  question: string,
  expected: string,
  { yes }: Consent,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  if (yes) return;
  process.stderr.write(`${question} Type ${JSON.stringify(expected)} to go on: `);
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  if (value?.trim() !== expected) throw new Error("Declined: the plan was not applied.");
}
