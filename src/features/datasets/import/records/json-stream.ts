// A JSON document of any size, a record at a time.
import Assembler from "stream-json/core/assembler.js";
import { jsonParser, type Token } from "stream-json/core/parser.js";
import { isObject } from "../../../../lib/json.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "../bytes.ts";
import { listsRecords, WRAPPERS } from "./envelopes.ts";

const DEEPEST_LIST = 4;

/** Takes the value that was just completed out of the document, if it is a record. */
function takeRecord(document: Assembler): unknown {
  const { current, depth, done, stack } = document;
  if (done) return current;
  if (depth > DEEPEST_LIST || !Array.isArray(current)) return undefined;
  const [holder, path] = [stack.at(-2), document.path];
  const key = path.pop();
  const isOutermost = path.every((step) => typeof step === "number" || WRAPPERS.includes(step));
  const isList = depth === 1 || (isOutermost && isObject(holder) && listsRecords(holder, String(key), current.at(-1)));
  return isList ? current.pop() : undefined;
}

/** Throws where the syntax breaks, since nothing marks the start of the next record. */
export async function* streamedValues(chunks: AsyncIterable<Buffer>): AsyncGenerator<unknown> {
  const parse = jsonParser({ jsonStreaming: true, streamValues: false });
  const [decoder, document] = [new TextDecoder("utf-8", { fatal: true }), new Assembler()];
  let [held, count] = [0, 0];
  const broken = (fault: string): Error => new Error(`${fault} after ${count} records, and was read no further`);
  function tokensIn(chunk: Buffer): Token[] {
    try {
      return (parse(decoder.decode(chunk, { stream: true })) as { values?: Token[] }).values ?? [];
    } catch {
      throw broken("it stops being JSON in UTF-8");
    }
  }
  for await (const chunk of chunks) {
    held += chunk.length;
    if (held > MAX_RECORD_BYTES) throw broken(`it has a record ${TOO_LARGE}`);
    for (const token of tokensIn(chunk)) {
      document.consume(token);
      const record = token.name === "endObject" || token.name === "endArray" ? takeRecord(document) : undefined;
      if (record === undefined) continue;
      [held, count] = [0, count + 1];
      yield record;
    }
  }
  if (!document.done) throw new Error(`it is cut off after ${count} records`);
}
