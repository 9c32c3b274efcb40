// An agent repeats its whole history on every model call. So the long values of large spans are cut into pieces, about
// a message each, which are stored once. In their place stands a reference: a NUL, the first piece, and how many.
import { hash } from "node:crypto";
import type { PackedSpan } from "../otlp/protobuf.ts";
import type { Attributes, AttributeValue, Span } from "../otlp/span.ts";
import { swapStringValues } from "../otlp/string-values.ts";

/** Below this, a block's compression does as well, and costs no lookups. */
const MIN_SPAN_BYTES = 16 * 1024;
const MIN_PIECE_BYTES = 256;
const HASH_BYTES = 20;
const [CLOSING, LIST_END, COMMA] = Buffer.from("}],");
const REFERENCE = "\0";

export interface Piece {
  hash: Buffer;
  bytes: Buffer;
}

export const bytesIn = (pieces: { bytes: Uint8Array }[]): number =>
  pieces.reduce((sum, { bytes }) => sum + bytes.length, 0);

/** After an object of a JSON list. A longer list is thus cut as its start was, and never inside a character. */
function* cut(value: Buffer): Generator<Buffer> {
  let start = 0;
  for (let at = value.indexOf(CLOSING as number, MIN_PIECE_BYTES); at >= 0; ) {
    const isEnd =
      value[at + 1] === LIST_END || (value[at + 1] === COMMA && value.subarray(at + 2, at + 4).includes("{"));
    if (isEnd) {
      yield value.subarray(start, at + 1);
      start = at + 1;
    }
    at = value.indexOf(CLOSING as number, isEnd ? start + MIN_PIECE_BYTES : at + 1);
  }
  yield value.subarray(start);
}

/** The spans with references in place of their long values, and the pieces that those count. */
export function withoutPieces(spans: Span[]): { spans: PackedSpan[]; pieces: Piece[] } {
  const pieces: Piece[] = [];
  if (spans.every(({ bytes }) => bytes.length < MIN_SPAN_BYTES)) return { spans, pieces };
  function refer(value: Buffer): Buffer[] | undefined {
    // A value that looks like a reference is cut too, so that none is left to be mistaken.
    if (value.length < MIN_PIECE_BYTES && value[0] !== 0) return undefined;
    const first = pieces.length;
    for (const bytes of cut(value))
      pieces.push({ bytes, hash: hash("sha256", bytes, "buffer").subarray(0, HASH_BYTES) });
    return [Buffer.from(`${REFERENCE}${first} ${pieces.length - first}`)];
  }
  return {
    spans: spans.map(({ resource, scope, bytes }) => ({ resource, scope, bytes: swapStringValues(bytes, refer) })),
    pieces,
  };
}

/** One copy serves every span that holds it. */
export class StoredPiece {
  readonly bytes: Buffer;
  #text?: string;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  get text(): string {
    this.#text ??= this.bytes.toString();
    return this.#text;
  }
}

function referredTo(reference: string, pieces: StoredPiece[]): StoredPiece[] {
  const [first = 0, count = 0] = reference.slice(REFERENCE.length).split(" ").map(Number);
  return pieces.slice(first, first + count);
}

const isReference = (value: unknown): value is string => typeof value === "string" && value.startsWith(REFERENCE);

/** Joins a value anew for each reader, since keeping them all would take the square of the history's length. */
class JoinedAttributes extends Map<string, AttributeValue> {
  readonly #pieces: StoredPiece[];

  constructor(stored: Attributes, pieces: StoredPiece[]) {
    super(stored);
    this.#pieces = pieces;
  }

  override get(key: string): AttributeValue | undefined {
    const value = super.get(key);
    // Unlike `join`, adding copies nothing until the text is really read.
    return isReference(value) ? referredTo(value, this.#pieces).reduce((text, piece) => text + piece.text, "") : value;
  }

  slice(key: string, start: number, end: number): string | undefined {
    const value = super.get(key);
    if (!isReference(value)) return undefined;
    let [part, at] = ["", 0];
    for (const { text } of referredTo(value, this.#pieces)) {
      part += text.slice(Math.max(0, start - at), Math.max(0, end - at));
      at += text.length;
    }
    return part;
  }

  override entries(): MapIterator<[string, AttributeValue]> {
    return this.keys().map((key): [string, AttributeValue] => [key, this.get(key) ?? null]);
  }

  override values(): MapIterator<AttributeValue> {
    return this.entries().map(([, value]) => value);
  }

  override forEach(use: (value: AttributeValue, key: string, map: this) => void): void {
    for (const [key, value] of this) use(value, key, this);
  }

  override [Symbol.iterator](): MapIterator<[string, AttributeValue]> {
    return this.entries();
  }
}

/** Undoes `withoutPieces`. */
export function withPieces(stored: Span, pieces: StoredPiece[]): Span {
  const restore = (value: Buffer): Buffer[] | undefined =>
    value[0] === 0 ? referredTo(value.toString(), pieces).map(({ bytes }) => bytes) : undefined;
  return {
    ...stored,
    attributes: new JoinedAttributes(stored.attributes, pieces),
    events: stored.events.map((event) => ({ ...event, attributes: new JoinedAttributes(event.attributes, pieces) })),
    get bytes() {
      return swapStringValues(stored.bytes, restore);
    },
  };
}
