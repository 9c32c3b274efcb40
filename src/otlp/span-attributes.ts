// A span's attributes are most of its bytes, so they are read without a decoded object for each, or only checked.
import { valueFrom } from "./attributes.ts";
import { RequestReader } from "./reader.ts";
import { messageType, type WireAttribute } from "./schema.ts";
import type { Attributes, AttributeValue, Span } from "./span.ts";

const AttributeType = messageType("Attribute");
/** The tags of a span's attribute, of its key and value, and of the value's text. */
const [ATTRIBUTE, KEY, VALUE, TEXT] = [0x4a, 0x0a, 0x12, 0x0a];

/** Steps into the next field if it has this tag, and gives where that ends. */
function enter(reader: RequestReader, tag: number, end: number): number {
  if (reader.pos >= end || reader.buf[reader.pos] !== tag) return -1;
  reader.pos++;
  return reader.uint32() + reader.pos;
}

/** Where the text's length is, in an attribute that is a key and a text and nothing else. Otherwise -1. */
function textIn(reader: RequestReader, end: number): number {
  const keyEnd = enter(reader, KEY, end);
  if (keyEnd < 0) return -1;
  reader.pos = keyEnd;
  if (enter(reader, VALUE, end) !== end) return -1;
  const textAt = reader.pos + 1;
  return enter(reader, TEXT, end) === end ? textAt : -1;
}

/** The span's own fields are known to be whole. */
function visit(reader: RequestReader, span: Uint8Array, into?: Map<string, AttributeValue>): void {
  reader.open(span);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag !== ATTRIBUTE) {
      reader.skipType(tag & 7, 0, tag >>> 3);
      continue;
    }
    const length = reader.uint32();
    const start = reader.pos;
    const textAt = textIn(reader, start + length);
    if (textAt < 0) {
      reader.pos = start;
      const { key, value } = AttributeType.decode(reader, length) as unknown as WireAttribute;
      const read = valueFrom(value);
      into?.set(key, read);
    } else if (into) {
      reader.pos = start + 1;
      const key = reader.string();
      reader.pos = textAt;
      into.set(key, reader.string());
    }
    reader.pos = start + length;
  }
}

export type BareSpan = Omit<Span, "attributes">;

export function withAttributes(reader: RequestReader, bare: BareSpan): Span {
  const attributes = new Map<string, AttributeValue>();
  visit(reader, bare.bytes, attributes);
  (bare as Span).attributes = attributes;
  return bare as Span;
}

const ON_FIRST_USE: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: Span): Attributes {
    const value = new Map<string, AttributeValue>();
    visit(new RequestReader(), this.bytes, value);
    Object.defineProperty(this, "attributes", { value });
    return value;
  },
};

/** For a span that is mostly just stored. It throws now for whatever reading them would throw. */
export function withLazyAttributes(reader: RequestReader, bare: BareSpan): Span {
  visit(reader, bare.bytes);
  return Object.defineProperty(bare, "attributes", ON_FIRST_USE) as Span;
}
