import type { PlannedChange } from "../operations/errors";

export { counted } from "../rules/text";

/** Lines up the cells of each column. */
export function columns(rows: string[][], indent = ""): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) => (indent + row.map((cell, column) => cell.padEnd(widths[column])).join("  ")).trimEnd())
    .join("\n");
}

/** The first few, and how many more there are. */
export function firstOf(items: string[], limit: number): string[] {
  return items.length > limit + 1 ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
}

/** A heading, and the lines beside it. It is left out if it has none. */
export type Section = [string, (string | false)[]];

export function sections(title: string, all: Section[]): string {
  const rows = all.flatMap(([heading, lines]) =>
    lines.filter((line) => line !== false).map((line, index) => [index === 0 ? heading : "", line]),
  );
  return `\n${title}\n${columns(rows, "  ")}\n`;
}

export function changeLines(changes: PlannedChange[]): string[] {
  return changes.map(({ action, address, stack }) => `${action} ${address} in stack ${stack}`);
}
