import { Fn, Token, Tokenization } from "cdktf";
import { isMapping } from "../../core/mapping";
import { goJson, unicodeEscape } from "../formats/text";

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

export function numberText(value: number): string {
  return Token.isUnresolved(value) ? Fn.tostring(value) : String(value);
}

export function base64(text: string): string {
  return Token.isUnresolved(text) ? Fn.base64encode(expression(text)) : Buffer.from(text).toString("base64");
}

/**
 * The text of `value` as JSON. Terraform encodes each token on its own, since its `jsonencode` of the whole would
 * sort the keys.
 */
export function json(value: unknown): string {
  if (typeof value === "string") return Token.isUnresolved(value) ? Fn.jsonencode(expression(value)) : goJson(value);
  if (Token.isUnresolved(value) || Tokenization.isResolvable(value)) return Fn.jsonencode(value);
  if (Array.isArray(value)) return `[${value.map((item) => json(item ?? null)).join(",")}]`;
  if (!isMapping(value) || value instanceof Date) return goJson(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${json(key)}:${json(member)}`).join(",")}}`;
}
