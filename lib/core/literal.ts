import { Fn, Token, Tokenization } from "cdktf";
import { unicodeEscape } from "../rules/text";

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

// "Text" here is a user's own characters, possibly with tokens among them, and not yet escaped for Terraform.

const STRING_TOKEN = /(\$\{TfToken\[[^\]]*\]\})/;

/** Token-free text as an argument of `Fn`, which itself leaves quotes, backslashes and `%{` unescaped. */
export function quoted(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replace(/[$%\p{Cc}]/gu, unicodeEscape);
}

/** A single token that Terraform evaluates to exactly this text. */
export function expression(text: string): string {
  const parts = text.split(STRING_TOKEN).filter(Boolean);
  if (parts.length === 1 && STRING_TOKEN.test(text)) return text;
  return Fn.join(
    "",
    parts.map((part) => (STRING_TOKEN.test(part) ? part : quoted(part))),
  );
}

/** The text with `placeholder` in the place of each token. */
export function withTokensAs(placeholder: string, text: string): string {
  return text.replace(new RegExp(STRING_TOKEN, "g"), () => placeholder);
}
