import { Fn, Token, Tokenization } from "cdktf";
import { expression } from "../../core/literal";
import { isMapping } from "../../rules/mapping";
import { goJson } from "../../rules/text";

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
