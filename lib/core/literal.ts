import { Token, Tokenization } from "cdktf";

const TEMPLATE_MARKER = /\$\{(?!TfToken\[)|%\{/g;
const DOLLARS_BEFORE_TOKEN = /\$+(?=\$\{TfToken\[)/g;

function escapeTemplates(text: string): string {
  return text
    .replace(TEMPLATE_MARKER, (marker) => marker[0] + marker)
    .replace(DOLLARS_BEFORE_TOKEN, (dollars) => `\${"${dollars}"}`);
}

/** Keeps users' text as text: escapes `${` and `%{` in every string and key of `value`, and lets tokens through. */
export function literal<T>(value: T): T {
  if (typeof value === "string") return escapeTemplates(value) as T;
  if (typeof value !== "object" || value === null || Tokenization.isResolvable(value)) return value;
  if (Array.isArray(value)) return Token.isUnresolved(value) ? value : (value.map(literal) as T);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [escapeTemplates(key), literal(item)])) as T;
}
