// OTLP/JSON to protobuf messages and back, driven by the schema. It differs from stock protobuf JSON in its hex ids.
import protobuf from "protobufjs";
import { asInteger, isObject, type JsonObject } from "../lib/json.ts";
import { memoize } from "../lib/memoize.ts";
import { TOO_DEEP } from "./limits.ts";

const ID_BYTES = new Map([
  ["traceId", 16],
  ["spanId", 8],
  ["parentSpanId", 8],
]);
const INTEGER_RANGES: Record<string, [bigint, bigint]> = {
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  fixed64: [0n, 2n ** 64n - 1n],
  uint32: [0n, 2n ** 32n - 1n],
  fixed32: [0n, 2n ** 32n - 1n],
};

const snakeCase = memoize((name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));

/** The specification asks for lowerCamelCase; the snake_case spelling is read too, since ignoring it loses spans. */
export function member(object: JsonObject, name: string): unknown {
  return object[name] ?? object[snakeCase(name)];
}

function idBytes(text: string, name: string, length: number): Buffer {
  if (text === "" || (text.length === length * 2 && /^[0-9a-f]+$/i.test(text))) return Buffer.from(text, "hex");
  // Stock protobuf printers write base64. At the exact padded length that cannot be mistaken for hex.
  const bytes = Buffer.from(text, "base64");
  if (bytes.length === length && bytes.toString("base64") === text) return bytes;
  throw new Error(`${name} must be ${length * 2} hex digits`);
}

function integer(value: unknown, field: protobuf.Field, [least, most]: [bigint, bigint]): string | number {
  const isWhole = Number.isInteger(value) || (typeof value === "string" && /^-?\d{1,20}$/.test(value));
  const number = isWhole ? BigInt(value as string | number) : undefined;
  if (number === undefined || number < least || number > most) {
    throw new Error(`${field.name} must be a whole number from ${least} to ${most}`);
  }
  return field.long ? number.toString() : Number(number);
}

function scalar(value: unknown, field: protobuf.Field): unknown {
  const range = INTEGER_RANGES[field.type];
  if (range) return integer(value, field, range);
  if (field.resolvedType instanceof protobuf.Enum) {
    const number = typeof value === "string" ? (asInteger(value) ?? field.resolvedType.values[value]) : value;
    if (Number.isInteger(number)) return number;
  }
  if (field.type === "bool" && typeof value === "boolean") return value;
  if (field.type === "double" && typeof value === "number") return value;
  if (typeof value === "string") {
    if (field.type === "string") return value.toWellFormed();
    if (field.type === "double" && (value === "NaN" || !Number.isNaN(Number(value)))) return Number(value);
    const idLength = ID_BYTES.get(field.name);
    if (field.type === "bytes") return idLength ? idBytes(value, field.name, idLength) : Buffer.from(value, "base64");
  }
  throw new Error(`${field.name} is not a valid ${field.type}`);
}

export function listOf(value: unknown, name: string): unknown[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) throw new Error(`${name} must be a list`);
  return value;
}

export function objectOf(value: unknown, name: string): JsonObject {
  if (!isObject(value)) throw new Error(`${name} must be an object`);
  return value;
}

export function messageFromJson(type: protobuf.Type, json: unknown, depth = 0): JsonObject {
  if (depth > protobuf.util.recursionLimit) throw new Error(TOO_DEEP);
  const source = objectOf(json, type.name);
  const message: JsonObject = {};
  for (const field of type.fieldsArray) {
    const value = member(source, field.name);
    if (value === undefined || value === null) continue;
    const { resolvedType } = field;
    const convert = (item: unknown): unknown =>
      resolvedType instanceof protobuf.Type ? messageFromJson(resolvedType, item, depth + 1) : scalar(item, field);
    message[field.name] = field.repeated ? listOf(value, field.name).map(convert) : convert(value);
  }
  return message;
}

export function jsonFromMessage(type: protobuf.Type, message: object): JsonObject {
  const json: JsonObject = {};
  for (const [name, value] of Object.entries(message)) {
    const field = type.fields[name];
    if (!field || (field.repeated && value.length === 0)) continue;
    const convert = (item: unknown): unknown => {
      if (field.resolvedType instanceof protobuf.Type) return jsonFromMessage(field.resolvedType, item as object);
      if (field.type === "bytes")
        return Buffer.from(item as Uint8Array).toString(ID_BYTES.has(name) ? "hex" : "base64");
      return field.long || (field.type === "double" && !Number.isFinite(item)) ? String(item) : item;
    };
    json[name] = field.repeated ? value.map(convert) : convert(value);
  }
  return json;
}
