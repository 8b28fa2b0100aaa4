import { unicodeEscape } from "../rules/text";
import type { Identity } from "./model";

const PLAIN = /^[\w*/][\w*/.:@+=-]*$/;

/** Escapes all but printable ASCII, which leaves no terminal code, and no letter that passes for another. */
export function ascii(text: string): string {
  return text.replace(/[^\n -~]/g, unicodeEscape);
}

export function asciiJson(value: unknown, indent?: number): string {
  return ascii(JSON.stringify(value, null, indent));
}

/** A name or value from the cluster, quoted unless it is one plain word. */
export function word(text: string): string {
  return PLAIN.test(text) ? text : asciiJson(text);
}

/** Another program's message, which may quote the cluster. */
export function printable(message: string): string {
  return message.replace(/(?!\n)[\p{C}\p{Zl}\p{Zp}]/gu, unicodeEscape);
}

export function nameOf({ kind, namespace, name }: Identity): string {
  return `${word(kind)} ${word(namespace ? `${namespace}/${name}` : name)}`;
}

export function some(items: string[], limit: number): string {
  const rest = items.length - limit;
  return rest > 1 ? `${items.slice(0, limit).join(", ")} and ${rest} more` : items.join(", ");
}
