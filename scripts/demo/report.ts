import { inspect, isDeepStrictEqual, styleText } from "node:util";

const startedAt = performance.now();
const hasColour = process.stdout.isTTY && process.stdout.hasColors();
const styled = (style: "bold" | "dim" | "green" | "red", text: string): string =>
  hasColour ? styleText(style, text) : text;

export function elapsed(): string {
  return `${Math.round((performance.now() - startedAt) / 1000)} s`;
}

export function heading(title: string): void {
  console.log(`\n${styled("bold", title)} ${styled("dim", `(at ${elapsed()})`)}`);
}

export function command(text: string): void {
  console.log(`  $ ${text}`);
}

export function progress(text: string): void {
  console.log(styled("dim", `    ${text}`));
}

/** What a command printed. */
export function quote(output: string): void {
  for (const line of output.trimEnd().split("\n")) console.log(`    | ${line}`.trimEnd());
}

/** Shows that `claim` holds, or ends the demo. */
export function check(claim: string, found: unknown, expected: unknown): void {
  const holds = isDeepStrictEqual(found, expected);
  console.log(`  ${holds ? styled("green", "ok") : styled("red", "FAILED")}  ${claim}`);
  if (!holds) throw new Error(`A check failed: expected ${inspect(expected)}, but found ${inspect(found)}.`);
}
