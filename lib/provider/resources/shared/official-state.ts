import { Attributes, Shape, StateOf } from "../../../plugin/schema";
import { Fields, isBlank, mapFields, Value } from "../../../plugin/values";

/** Reads state that the official provider wrote, where a block is a list of one and `""` stands for null. */
export function fromOfficialState<A extends Attributes>(attributes: A, stored: Fields): StateOf<A> {
  return mapFields(attributes, ({ type }, name) => convert(type, stored[name] ?? null)) as StateOf<A>;
}

function convert(shape: Shape, value: Value): Value {
  if (shape.kind !== "bool" && isBlank(value)) return null;
  if (shape.kind === "object") {
    return fromOfficialState(shape.attributes, (Array.isArray(value) ? value[0] : value) as Fields) as Fields;
  }
  const isSequence = shape.kind === "list" || shape.kind === "set";
  return isSequence ? (value as Value[]).map((item) => convert(shape.element, item)) : value;
}
