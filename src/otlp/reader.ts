import protobuf from "protobufjs";
import { MAX_FIELDS_PER_REQUEST, tooMany } from "./limits.ts";

const EMPTY = Buffer.alloc(0);
const MAX_SHORT_BYTES = 64;
const SLOTS = 1024;
/** Most strings of a span are keys and names seen just before. Making and hashing each anew is half of decoding. */
const recentStrings: string[] = Array(SLOTS).fill("");

function isSpelledAt(text: string, bytes: Uint8Array, start: number): boolean {
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) !== bytes[start + index]) return false;
  return true;
}

/** Reads every message of one request, counting fields across all of them. */
export class RequestReader extends protobuf.BufferReader {
  #fields = 0;

  constructor() {
    super(EMPTY);
    this.discardUnknown = true;
  }

  open(bytes: Uint8Array): void {
    this.buf = bytes.length === 0 ? EMPTY : bytes;
    this.pos = 0;
    this.len = bytes.length;
  }

  read<T>(type: protobuf.Type, bytes: Uint8Array): T {
    this.open(bytes);
    return type.decode(this) as T;
  }

  override tag(): number {
    if (++this.#fields > MAX_FIELDS_PER_REQUEST) throw tooMany("fields", MAX_FIELDS_PER_REQUEST);
    return super.tag();
  }

  override string(): string {
    const { buf } = this;
    const start = this.pos + 1;
    const length = buf[this.pos] ?? 0;
    if (length === 0 || length > MAX_SHORT_BYTES || start + length > this.len) return super.string();
    let slot = length;
    for (let index = start + length - 1; index >= start; index -= 3)
      slot = (slot * 31 + (buf[index] as number)) % SLOTS;
    const recent = recentStrings[slot] as string;
    if (recent.length === length && isSpelledAt(recent, buf, start)) {
      this.pos = start + length;
      return recent;
    }
    const text = super.string();
    // Only in ASCII is a character's code its byte.
    if (text.length === length) recentStrings[slot] = text;
    return text;
  }
}
