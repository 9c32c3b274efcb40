import { MAX_RECORD_BYTES, TOO_LARGE } from "../bytes.ts";
import { type Line, linesOf } from "../lines.ts";
import { type Problem, problem } from "../source.ts";

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');
/** What may stand between requests: white space, a list's punctuation and a byte order mark. */
const FILLER = new Set(Buffer.from(" \t\r[],\ufeff"));
const STARTS_REQUEST = /^\s*\{\s*"resource_?(spans|metrics|logs|profiles)"/i;
const CUT_OFF = "the request that starts here is not complete JSON";

/** Cuts lines into their outermost objects, so that JSON Lines, indented documents and lists of requests read alike. */
class Splitter {
  #open?: { line: number; parts: Buffer[]; size: number; depth: number };

  *feed({ line, bytes }: Line): Generator<Line | Problem> {
    if (this.#open && STARTS_REQUEST.test(bytes.toString("latin1", 0, 80))) yield* this.abandon();
    let [from, isInText] = [0, false];
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] as number;
      if (isInText) {
        if (byte === BACKSLASH) at++;
        else isInText = byte !== QUOTE;
      } else if (this.#open) {
        if (byte === QUOTE) isInText = true;
        else if (byte === OPEN) this.#open.depth++;
        else if (byte === CLOSE && --this.#open.depth === 0)
          yield this.#close(this.#open, bytes.subarray(from, at + 1));
      } else if (byte === OPEN) {
        this.#open = { line, parts: [], size: 0, depth: 1 };
        from = at;
      } else if (!FILLER.has(byte)) return yield problem("not JSON", line);
    }
    if (!this.#open) return;
    this.#open.size += bytes.length - from;
    if (this.#open.size <= MAX_RECORD_BYTES) this.#open.parts.push(bytes.subarray(from));
    // A line that was cut inside a string must not take the next one with it.
    if (isInText && this.#open.line === line) yield* this.abandon();
  }

  *abandon(): Generator<Problem> {
    if (this.#open) yield problem(CUT_OFF, this.#open.line);
    this.#open = undefined;
  }

  #close({ line, parts, size }: { line: number; parts: Buffer[]; size: number }, last: Buffer): Line | Problem {
    this.#open = undefined;
    if (size + last.length > MAX_RECORD_BYTES) return problem(`the request that starts here is ${TOO_LARGE}`, line);
    return { type: "line", line, bytes: parts.length === 0 ? last : Buffer.concat([...parts, last]) };
  }
}

/** Each request's text, with the line on which it starts. */
export async function* jsonRecordsOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line | Problem> {
  const splitter = new Splitter();
  for await (const item of linesOf(chunks)) {
    if (item.type === "line") yield* splitter.feed(item);
    else yield* [...splitter.abandon(), item];
  }
  yield* splitter.abandon();
}
