import { decodeFields } from "./codec";
import { Definition } from "./definitions";
import { Diagnostics, Path } from "./diagnostics";
import { Attributes, nestedAttributes } from "./schema";
import { Fields, isFields, isWhollyKnown, knownParts, Value } from "./values";
import { DynamicValue } from "./wire/messages";

/** Terraform validates again as values become known, so each check runs as early as it can. */
export function validate(definition: Definition, encoded: DynamicValue | null | undefined, into: Diagnostics): object {
  const config = decodeFields(definition.attributes, encoded) ?? {};
  checkFields(definition.attributes, config, [], into);
  definition.validate?.(knownParts<Record<string, unknown>>(config), into);
  return {};
}

function checkFields(attributes: Attributes, fields: Fields, parent: Path, into: Diagnostics): void {
  for (const [name, attribute] of Object.entries(attributes)) {
    const value = fields[name] ?? null;
    const path = [...parent, name];
    // Terraform reports a missing argument itself, but not one that is nested.
    const mustBeSet = attribute.required && parent.length > 0;
    if (value === null && !mustBeSet) continue;

    const problem = problemWith(value, attribute.check);
    if (problem) into.error(`Invalid ${name}`, `${path.join(".")} ${problem}.`, path);

    const nested = nestedAttributes(attribute.type);
    if (nested && isFields(value)) checkFields(nested, value, path, into);
    if (nested && Array.isArray(value)) {
      value.forEach((item, index) => isFields(item) && checkFields(nested, item, [...path, index], into));
    }
  }
}

function problemWith(value: Value, check?: (value: Value) => string | undefined): string | undefined {
  if (value === null) return "is required";
  if (Array.isArray(value) && value.includes(null)) return "holds a null: leave that item out";
  return isWhollyKnown(value) ? check?.(value) : undefined;
}
