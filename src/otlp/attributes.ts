import type protobuf from "protobufjs";
import { MAX_NESTING, TOO_DEEP } from "./limits.ts";
import type { WireAttribute, WireSpan, WireValue } from "./schema.ts";
import type { Attributes, AttributeValue, SpanEvent } from "./span.ts";

export const unsignedOf = ({ high, low }: protobuf.Long): bigint => (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);

/** An integer that a double cannot hold keeps its digits as text. */
function integerOf(long: protobuf.Long): number | string {
  const number = long.high * 2 ** 32 + (long.low >>> 0);
  return Number.isSafeInteger(number) ? number : BigInt.asIntN(64, unsignedOf(long)).toString();
}

export function valueFrom(wire: WireValue | null, depth = 0): AttributeValue {
  if (wire === null) return null;
  if (Object.hasOwn(wire, "stringValue")) return wire.stringValue;
  if (Object.hasOwn(wire, "intValue")) return integerOf(wire.intValue);
  if (Object.hasOwn(wire, "boolValue")) return wire.boolValue;
  if (Object.hasOwn(wire, "doubleValue")) return wire.doubleValue;
  if (Object.hasOwn(wire, "bytesValue")) return wire.bytesValue.toString("base64");
  if (!wire.arrayValue && !wire.kvlistValue) return null;
  if (depth === MAX_NESTING) throw new Error(TOO_DEEP);
  if (wire.arrayValue) return wire.arrayValue.values.map((item) => valueFrom(item, depth + 1));
  return Object.fromEntries(wire.kvlistValue.values.map(({ key, value }) => [key, valueFrom(value, depth + 1)]));
}

export function attributesFrom(wire: WireAttribute[]): Attributes {
  const attributes = new Map<string, AttributeValue>();
  for (const { key, value } of wire) attributes.set(key, valueFrom(value, 0));
  return attributes;
}

export const eventFrom = ({ name, timeUnixNano, attributes }: WireSpan["events"][number]): SpanEvent => ({
  name,
  timeNs: unsignedOf(timeUnixNano),
  attributes: attributesFrom(attributes),
});
