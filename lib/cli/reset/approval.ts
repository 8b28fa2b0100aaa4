import { createInterface } from "node:readline";
import type { Reset } from "./choose";
import type { Plan, ResourceChange } from "../project/plan";
import { clusterOf, effectOf } from "./effect";

/** Asks for one exact answer on the terminal. Any other, or the end of input, is a no. */
export async function confirm(question: string, expected: string, signal: AbortSignal): Promise<boolean> {
  signal.throwIfAborted();
  process.stderr.write(`${question} Type ${JSON.stringify(expected)} to go on: `);
  // Not in raw mode, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  signal.throwIfAborted();
  return value?.trim() === expected;
}

export function clusterTitle(plan: Plan, entry: ResourceChange): string {
  const { id, name } = clusterOf(plan, entry);
  return name ? `cluster ${JSON.stringify(name)} (${id})` : `cluster ${id}`;
}

/** Terraform may drop the provider's own warning for a resource under -replace. */
export function announcement(plan: Plan, entry: ResourceChange, { kind }: Reset): string {
  const cluster = clusterTitle(plan, entry);
  switch (effectOf(entry)) {
    case "resumes":
      return `An earlier run sent a ${kind.noun} to ${cluster}. This plan waits for it, and does not send another.`;
    case "completes":
      return (
        `OVH has finished the ${kind.noun} that an earlier run sent to ${cluster}. This plan does what remains, ` +
        "and does not send another. For a new one, run this command again afterwards."
      );
    default:
      return `On ${cluster}: ${entry.change.after?.notice ?? `Fires a ${kind.noun}.`}`;
  }
}
