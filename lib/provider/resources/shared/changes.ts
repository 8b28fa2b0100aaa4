import { fulfils } from "../../../plugin/planning";
import { Attributes } from "../../../plugin/schema";

type Values = Readonly<Record<string, unknown>>;

/** The part of `wanted` that `actual` does not fulfil yet. Only that is written, so a repeated apply writes nothing. */
export function unmet<W extends Values>(attributes: Attributes, actual: Values, wanted: W): Partial<W> {
  const names = Object.keys(attributes).filter(
    (name) => wanted[name] !== undefined && !fulfils(attributes[name], actual[name], wanted[name]),
  );
  return Object.fromEntries(names.map((name) => [name, wanted[name]])) as Partial<W>;
}

export function isEmpty(values: object): boolean {
  return Object.keys(values).length === 0;
}
