import { Token } from "cdktf";
import { snakeCase } from "../rules/text";

/** The arguments of a block by their TypeScript names. A nested layout marks an object, or a list of objects. */
export interface Layout {
  readonly [name: string]: true | Layout;
}

/** Gives `config` Terraform's names. The keys of maps, which belong to the user, stay as they are. */
export function toArguments(layout: Layout, config: object): Record<string, unknown> {
  const given = Object.entries(config).filter(([name, value]) => name in layout && value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [snakeCase(name), convert(layout[name], value)]));
}

function convert(layout: true | Layout, value: unknown): unknown {
  if (layout === true || typeof value !== "object" || value === null || Token.isUnresolved(value)) return value;
  return Array.isArray(value) ? value.map((item) => convert(layout, item)) : toArguments(layout, value);
}
