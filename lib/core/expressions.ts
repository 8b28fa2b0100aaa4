import { Fn } from "cdktf";
import { unicodeEscape } from "./unicode-escape";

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
