// Swaps the string values of a span's attributes, and of its events', in their wire form. All else stays byte for byte.
import protobuf from "protobufjs";

/** By field number, where the strings lie. */
type Path = { [field: number]: Path | true };

const IN_ATTRIBUTE: Path = { 2: { 1: true } };
const IN_SPAN: Path = { 9: IN_ATTRIBUTE, 11: { 3: IN_ATTRIBUTE } };
const LENGTH_DELIMITED = 2;

/** Gives the parts of a value's new bytes, or undefined to keep it. */
export type Swap = (value: Buffer) => Uint8Array[] | undefined;

function swapIn(bytes: Buffer, path: Path, swap: Swap): Uint8Array[] | undefined {
  const reader = new protobuf.BufferReader(bytes);
  const parts: Uint8Array[] = [];
  let copied = 0;
  while (reader.pos < reader.len) {
    const tag = reader.tag();
    const [inner, lengthAt] = [path[tag >>> 3], reader.pos];
    if (!inner || (tag & 7) !== LENGTH_DELIMITED) {
      reader.skipType(tag & 7);
      continue;
    }
    const field = reader.bytes() as Buffer;
    const swapped = inner === true ? swap(field) : swapIn(field, inner, swap);
    if (!swapped) continue;
    const length = swapped.reduce((sum, part) => sum + part.length, 0);
    parts.push(bytes.subarray(copied, lengthAt), protobuf.Writer.create().uint32(length).finish());
    for (const part of swapped) parts.push(part);
    copied = reader.pos;
  }
  return parts.length > 0 ? [...parts, bytes.subarray(copied)] : undefined;
}

export function swapStringValues(span: Uint8Array, swap: Swap): Uint8Array {
  const parts = swapIn(Buffer.from(span.buffer, span.byteOffset, span.length), IN_SPAN, swap);
  return parts ? Buffer.concat(parts) : span;
}
