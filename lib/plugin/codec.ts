import { decode, encode, ExtData } from "@msgpack/msgpack";
import { Attributes, object, Shape } from "./schema";
import { Fields, isFields, mapFields, UNKNOWN, Value } from "./values";
import { DynamicValue } from "./wire/messages";

const UNKNOWN_ON_THE_WIRE = new ExtData(0, new Uint8Array(1));

/** Gives `raw` exactly the schema's attributes: missing ones become null, and others are dropped. */
export function conform(shape: Shape, raw: unknown): Value {
  if (raw === null || raw === undefined) return null;
  if (raw === UNKNOWN || raw instanceof ExtData) return UNKNOWN;
  switch (shape.kind) {
    case "object":
      return mapFields(shape.attributes, ({ type }, name) => conform(type, (raw as Fields)[name]));
    case "map":
      return mapFields(raw as Fields, (item) => conform(shape.element, item));
    case "list":
    case "set":
      return (raw as unknown[]).map((item) => conform(shape.element, item));
    case "number":
      // Terraform sends a number that no float holds exactly, such as 0.1, as text.
      return Number(raw);
    default:
      return raw as Value;
  }
}

export function decodeFields(attributes: Attributes, value: DynamicValue | null | undefined): Fields | null {
  const decoded = value?.msgpack?.length ? conform(object(attributes), decode(value.msgpack)) : null;
  return decoded === UNKNOWN ? mapFields(attributes, () => UNKNOWN) : (decoded as Fields | null);
}

export function encodeFields(attributes: Attributes, fields: unknown): DynamicValue {
  return { msgpack: encode(toWire(conform(object(attributes), fields))) };
}

function toWire(value: Value): unknown {
  if (value === UNKNOWN) return UNKNOWN_ON_THE_WIRE;
  // As a float, 0.1 would differ from the 0.1 in the user's configuration.
  if (typeof value === "number" && !Number.isInteger(value)) return String(value);
  if (Array.isArray(value)) return value.map(toWire);
  return isFields(value) ? mapFields(value, toWire) : value;
}

export function decodeJson(bytes: Uint8Array | null | undefined): Fields {
  return bytes?.length ? (JSON.parse(Buffer.from(bytes).toString()) as Fields) : {};
}

export function encodeJson(fields: Fields): Uint8Array {
  return Buffer.from(Object.keys(fields).length > 0 ? JSON.stringify(fields) : "");
}
