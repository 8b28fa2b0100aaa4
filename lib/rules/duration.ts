const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** Reads Terraform's durations, such as `1h30m`, and days too. NaN for anything else. */
export function durationMs(text: string): number {
  if (text === "" || text.replace(PART, "") !== "") return NaN;
  return [...text.matchAll(PART)].reduce((sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit], 0);
}

export function durationProblem(text: string): string | undefined {
  if (durationMs(text) > 0) return undefined;
  return `is ${JSON.stringify(text)}: give a duration above zero, such as "45m", "1h30m" or "90d"`;
}
