import type { Stack } from "./stacks";

/** Something in the project that a user can name. */
export interface Candidate {
  readonly stack: Stack;
  readonly path: string;
  /** What else it goes by, besides its path and its stack. */
  readonly names: string[];
  /** What a list of candidates shows beside the path. */
  readonly detail?: string;
}

export interface Choice {
  /** What the candidates are, such as "rotation". */
  readonly noun: string;
  /** @default - the noun with an s */
  readonly plural?: string;
  readonly wanted?: string;
  readonly stack?: string;
}

/** Finds the one candidate that the choice leaves. It never guesses among several. */
export function choose<T extends Candidate>(all: T[], choice: Choice): T {
  const matches = matching(all, choice);
  if (matches.length === 1) return matches[0];
  const plural = choice.plural ?? `${choice.noun}s`;
  throw new Error(`There are ${matches.length} ${plural} to choose from. Name one by its path:${listing(matches)}`);
}

/** The candidates that the choice leaves, of which there is at least one. */
export function matching<T extends Candidate>(all: T[], { noun, wanted, stack }: Choice): T[] {
  if (all.length === 0) throw new Error(`This project has no ${noun}.`);
  const matches = all
    .filter((candidate) => stack === undefined || candidate.stack.name === stack)
    .filter((candidate) => wanted === undefined || namesOf(candidate).includes(wanted));
  // Or a construct whose path is also another's short name could never be named.
  const exact = matches.filter(({ path }) => path === wanted);
  if (matches.length > 0) return exact.length > 0 ? exact : matches;
  const named = wanted === undefined ? "" : ` matches ${JSON.stringify(wanted)}`;
  const inStack = stack === undefined ? "" : `${named ? "" : " is"} in stack ${JSON.stringify(stack)}`;
  throw new Error(`No ${noun}${named}${inStack}. The project has:${listing(all)}`);
}

/** A construct path, with and without its stack. */
export function spellings(path: string): string[] {
  return [path, path.slice(path.indexOf("/") + 1)];
}

function namesOf({ stack, path, names }: Candidate): string[] {
  return [stack.name, ...spellings(path), ...names];
}

function listing(candidates: Candidate[]): string {
  const width = Math.max(...candidates.map(({ path }) => path.length));
  return candidates.map(({ path, detail = "" }) => `\n  ${path.padEnd(width)}  ${detail}`.trimEnd()).join("");
}
