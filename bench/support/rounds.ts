export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Runs the contenders in turn, so that a change in the machine's load meets them all, and gives each one's median. */
export async function medians(rounds: number, ...contenders: (() => number | Promise<number>)[]): Promise<number[]> {
  const results = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contender] of contenders.entries()) results[index].push(await contender());
  }
  return results.map(median);
}
