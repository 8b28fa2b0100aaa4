import { Diagnostics } from "../../../plugin/diagnostics";
import { Attributes, Shape, StateOf } from "../../../plugin/schema";
import { Fields, isBlank, mapFields, Value } from "../../../plugin/values";

/**
 * Reads state that the official provider wrote, where a block is a list of one and `""` stands for null. A newer
 * release of it may have settings that we lack, so it warns of each one that has a value.
 */
export function fromOfficialState<A extends Attributes>(
  attributes: A,
  stored: Fields,
  diagnostics: Diagnostics,
): StateOf<A> {
  const unknown = new Set<string>();
  const state = convertFields(attributes, stored, "", unknown);
  if (unknown.size > 0) {
    // The values are left out, as one may be a secret.
    diagnostics.warn(
      "Some settings cannot be taken over",
      `The official provider's state of ${String(stored.id)} has ${[...unknown].join(", ")}, which this provider does ` +
        "not know. The move changes nothing at OVH, but Terraform no longer manages them, and a wipe or a " +
        "replacement may lose them. If you need them, keep this resource with the official provider.",
    );
  }
  return state as StateOf<A>;
}

/** Adds to `unknown` the path of each stored value that has no attribute. */
function convertFields(attributes: Attributes, stored: Fields, prefix: string, unknown: Set<string>): Fields {
  for (const [name, value] of Object.entries(stored)) {
    // Time limits are no setting at OVH, and the official provider has one that we lack.
    const isTimeLimit = `${prefix}${name}`.startsWith("timeouts");
    if (!Object.hasOwn(attributes, name) && !isTimeLimit && !isEmptyBlock(value)) unknown.add(prefix + name);
  }
  return mapFields(attributes, ({ type }, name) => convert(type, stored[name] ?? null, `${prefix}${name}.`, unknown));
}

function isEmptyBlock(value: Value): boolean {
  return Array.isArray(value) ? value.every(isBlank) : isBlank(value);
}

function convert(shape: Shape, value: Value, prefix: string, unknown: Set<string>): Value {
  if (shape.kind !== "bool" && isBlank(value)) return null;
  if (shape.kind === "object") {
    return convertFields(shape.attributes, (Array.isArray(value) ? value[0] : value) as Fields, prefix, unknown);
  }
  const isSequence = shape.kind === "list" || shape.kind === "set";
  return isSequence ? (value as Value[]).map((item) => convert(shape.element, item, prefix, unknown)) : value;
}
