/** A piece of Terraform's JSON, written on one line in Terraform's own syntax. */
export function expressionOf(value: unknown): string {
  if (typeof value === "string") return templateOf(value);
  if (Array.isArray(value)) return `[${value.map(expressionOf).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${templateOf(key)} = ${expressionOf(field)}`).join(", ")}}`;
}

export function hasExpression(value: unknown): boolean {
  return /[$%]\{/.test(JSON.stringify(value) ?? "");
}

/** Quotes the text around the `${}` expressions, and leaves those as they are. */
function templateOf(text: string): string {
  // The innermost is last: "{" for an expression, and '"' for a string within one.
  const open: string[] = [];
  let result = "";
  for (const [piece] of text.matchAll(/\$\$\{|\$\{|\\[\\"]|[^]/gu)) {
    const inside = open.at(-1);
    result += inside ? piece.replace("\n", " ") : JSON.stringify(piece).slice(1, -1);
    if (piece === "${" || (inside === "{" && piece === "{")) open.push("{");
    else if (inside === "{" && piece === '"') open.push('"');
    else if (piece === (inside === "{" ? "}" : inside)) open.pop();
  }
  return `"${result}"`;
}
