/** One line of the printed table. */
export interface Row {
  readonly measure: string;
  /** The raw figures behind the result. */
  readonly figures: string;
  readonly result: string;
  /** Absent on a line that only informs. */
  readonly target?: { readonly text: string; readonly met: boolean };
}

export function duration(ms: number): string {
  return ms < 1_000 ? `${Math.round(ms)} ms` : `${(ms / 1_000).toFixed(2)} s`;
}

export function ratioRow(measure: string, ms: number, baselineMs: number, limit?: number): Row {
  const ratio = ms / baselineMs;
  return {
    measure,
    figures: `${duration(ms)} / ${duration(baselineMs)}`,
    result: `${ratio.toFixed(2)} ×`,
    target: limit === undefined ? undefined : { text: `≤ ${limit} ×`, met: ratio <= limit },
  };
}

/** Markdown, laid out as Prettier would. */
export function table(rows: Row[]): string {
  const heading = ["Measure", "Figures", "Result", "Target", "Verdict"];
  const body = rows.map(({ measure, figures, result, target }) => {
    return [measure, figures, result, target?.text ?? "", target ? (target.met ? "met" : "missed") : ""];
  });
  const widths = heading.map((title, column) => Math.max(title.length, ...body.map((cells) => cells[column].length)));
  return [heading, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
