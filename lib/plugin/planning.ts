import { isDeepStrictEqual } from "node:util";
import { fulfils } from "./comparison";
import { Attribute, Attributes } from "./schema";
import { Fields, isBlank, isFields, mapFields, UNKNOWN, Value } from "./values";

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
  if (prior !== undefined && prior !== null && fulfils(attribute, prior, configured)) return prior;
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

export function forgetVolatile(attributes: Attributes, prior: Fields, planned: Fields): Fields {
  if (isDeepStrictEqual(prior, planned)) return planned;
  return mapFields(planned, (value, name) => (attributes[name].volatile ? UNKNOWN : value));
}

/** Keeps the user's spelling of "nothing", so that `""` against null never shows as drift. */
export function keepBlankSpelling(attributes: Attributes, prior: Fields, fresh: Fields): Fields {
  return mapFields(fresh, (value, name) => {
    const mayRespell = attributes[name].optional && (value === null || !attributes[name].computed);
    const meansNothing = isBlank(value) || isDeepStrictEqual(value, attributes[name].blankMeans);
    return mayRespell && meansNothing && isBlank(prior[name]) ? prior[name] : value;
  });
}
