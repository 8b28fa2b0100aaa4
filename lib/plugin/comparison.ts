import { isDeepStrictEqual } from "node:util";
import { Attribute, Shape } from "./schema";
import { Fields, isBlank, isWhollyKnown, Value } from "./values";

/** Whether `actual` already is what `configured` asks for, however the two are spelled. */
export function fulfils(attribute: Attribute, actual: unknown, configured: unknown): boolean {
  if (!isWhollyKnown(configured)) return false;
  if (configured === null && attribute.computed) return true;
  if (isBlank(configured) && isDeepStrictEqual(actual, attribute.blankMeans)) return true;
  if (attribute.fulfils && actual !== null && configured !== null) return attribute.fulfils(actual, configured);
  return matches(attribute.type, actual as Value, configured as Value);
}

function matches(shape: Shape, actual: Value, configured: Value): boolean {
  if (actual === null || configured === null) return isBlank(actual) && isBlank(configured);
  if (shape.kind === "object") {
    return Object.entries(shape.attributes).every(([name, attribute]) =>
      fulfils(attribute, (actual as Fields)[name], (configured as Fields)[name]),
    );
  }
  if (shape.kind !== "list" && shape.kind !== "set") return isDeepStrictEqual(actual, configured);

  const [actualItems, configuredItems] = [actual as Value[], configured as Value[]];
  const isPresent = (item: Value, index: number): boolean =>
    (shape.kind === "set" ? actualItems : actualItems.slice(index, index + 1)).some((other) =>
      matches(shape.element, other, item),
    );
  return actualItems.length === configuredItems.length && configuredItems.every(isPresent);
}
