import { isDeepStrictEqual } from "node:util";
import { Attribute, Attributes, Shape } from "./schema";
import { Fields, isBlank, isFields, isWhollyKnown, mapFields, UNKNOWN, Value } from "./values";

/** The plan that follows from the schema: what is configured, else the default, else what is there. */
export function planFields(attributes: Attributes, prior: Fields | null, config: Fields): Fields {
  return mapFields(attributes, (attribute, name) => planValue(attribute, prior?.[name], config[name]));
}

function planValue(attribute: Attribute, prior: Value | undefined, configured: Value): Value {
  if (configured === null) {
    if (attribute.default !== undefined) return attribute.default;
    if (!attribute.computed) return null;
    return prior === undefined ? UNKNOWN : prior;
  }
  const isStored = prior !== undefined && prior !== null;
  if (isStored && fulfils(attribute, prior, configured)) return prior;
  if (attribute.type.kind === "object" && isFields(configured)) {
    return planFields(attribute.type.attributes, isFields(prior) ? prior : null, configured);
  }
  return configured;
}

export function replacingAttributes(attributes: Attributes, prior: Fields, config: Fields): string[] {
  return Object.keys(attributes).filter(
    (name) => attributes[name].replaces && !fulfils(attributes[name], prior[name], config[name]),
  );
}

/** An update computes the `volatile` attributes again, so a plan with any change makes them unknown. */
export function forgetVolatile(attributes: Attributes, prior: Fields, planned: Fields): Fields {
  if (isDeepStrictEqual(prior, planned)) return planned;
  return mapFields(planned, (value, name) => (attributes[name].volatile ? UNKNOWN : value));
}

/** Keeps the stored one of two blank values, so that `""` against null never shows as drift. */
export function keepBlankSpelling(attributes: Attributes, prior: Fields, fresh: Fields): Fields {
  return mapFields(fresh, (value, name) => {
    const mayRespell = attributes[name].optional && (value === null || !attributes[name].computed);
    const meansNothing = isBlank(value) || isDeepStrictEqual(value, attributes[name].blankMeans);
    return mayRespell && meansNothing && isBlank(prior[name]) ? prior[name] : value;
  });
}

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
