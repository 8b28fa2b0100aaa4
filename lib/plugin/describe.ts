import { Definition } from "./definitions";
import { Attributes, nestedAttributes, Shape } from "./schema";
import { Nesting, Schema, SchemaAttribute, SchemaObject, StringKind } from "./wire/messages";

/** Raise it, and convert in `upgradeResourceState`, when stored attributes change their meaning or type. */
export const STATE_VERSION = 0;

export function describe({ attributes, description }: Definition): Schema {
  return {
    version: STATE_VERSION,
    block: { attributes: describeAttributes(attributes), description, descriptionKind: StringKind.markdown },
  };
}

function describeAttributes(attributes: Attributes): SchemaAttribute[] {
  return Object.entries(attributes).map(([name, { type, description, required, optional, computed, sensitive }]) => {
    const nested = nestedAttributes(type);
    const typed = nested
      ? { nestedType: { attributes: describeAttributes(nested), nesting: nestingOf(type) } }
      : { type: Buffer.from(JSON.stringify(typeExpression(type))) };
    return {
      name,
      description,
      descriptionKind: StringKind.markdown,
      required,
      optional,
      computed,
      sensitive,
      ...typed,
    };
  });
}

function typeExpression(shape: Shape): unknown {
  return "element" in shape ? [shape.kind, typeExpression(shape.element)] : shape.kind;
}

function nestingOf(shape: Shape): SchemaObject["nesting"] {
  return "element" in shape ? Nesting[shape.kind] : Nesting.single;
}
