import { createInterface } from "node:readline";

/** Refuses before any work is done, where nobody could answer the question. */
export function demandTerminal(noun: string, { yes, dryRun }: { yes?: boolean; dryRun?: boolean }): void {
  if (yes || dryRun || process.stdin.isTTY) return;
  throw new Error(`There is no terminal on which to confirm the ${noun}. Give --yes to go on without asking.`);
}

export interface Question {
  readonly text: string;
  /** The one answer that means yes. */
  readonly answer: string;
}

/** Asks on the terminal. Any other answer, or the end of input, is a no. */
export async function ask({ text, answer }: Question, signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  process.stderr.write(`${text} Type ${JSON.stringify(answer)} to go on: `);
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  return value?.trim() === answer;
}
