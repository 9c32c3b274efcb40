// A file's records, whether it is JSON Lines, one JSON document or CSV.
import { decodeText } from "../../../../lib/decode-text.ts";
import { isObject } from "../../../../lib/json.ts";
import { contentOf, headOf, type Input } from "../bytes.ts";
import { linesOf, NOT_JSON, parseJson } from "../lines.ts";
import { type Problem, problem } from "../source.ts";
import { csvRows, headerIn } from "./csv.ts";
import { recordsIn } from "./envelopes.ts";
import { streamedValues } from "./json-stream.ts";
import type { Row } from "./row.ts";

/** A document up to this size is parsed at once, which is faster and also takes Python's NaN. */
const WHOLE_BYTES = 4 * 2 ** 20;

export type Rows = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Row | Problem>;

const rowsIn = (parsed: unknown, line?: number): (Row | Problem)[] =>
  recordsIn(parsed).map((value) =>
    isObject(value) ? { type: "row", value, line } : problem("not a JSON object", line),
  );

async function* lineRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Row | Problem> {
  for await (const item of linesOf(chunks)) {
    if (item.type === "problem") yield item;
    else {
      const text = decodeText(item.bytes).trim();
      const parsed = text ? parseJson(text) : [];
      yield* parsed === undefined ? [problem(NOT_JSON, item.line)] : rowsIn(parsed, item.line);
    }
  }
}

async function* streamedRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Row | Problem> {
  for await (const value of streamedValues(chunks)) yield* rowsIn(value);
}

async function* documentRows(chunks: AsyncIterable<Buffer>): AsyncGenerator<Row | Problem> {
  const bytes = await headOf(chunks, WHOLE_BYTES);
  const parsed = parseJson(decodeText(bytes));
  if (parsed !== undefined) return yield* rowsIn(parsed);
  // Several documents in a row, or one that is damaged. Small pieces save the records before the damage.
  yield* streamedRows(piecesOf(Buffer.from(decodeText(bytes))));
}

async function* piecesOf(bytes: Buffer, size = 256): AsyncGenerator<Buffer> {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

/** A whole first line says so, and so does a whole second one after a first that was cut. */
function hasLines(head: string): boolean {
  const [first = "", second = ""] = head.trimStart().split(/\n\s*/, 2);
  const isWhole = (line: string): boolean => /^[[{].*[\]}]\s*$/s.test(line) && parseJson(line) !== undefined;
  return isWhole(first) || (!/[[{,:]\s*$/.test(first) && isWhole(second));
}

async function* untilDamaged(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* chunks;
  } catch {
    // It is reported when the file is read, after the records before it.
  }
}

/** How to read the input; undefined if it is neither JSON nor CSV. */
export async function layoutOf(input: Input): Promise<{ rows: Rows; isStreamed: boolean } | undefined> {
  const bytes = await headOf(untilDamaged(contentOf(input)), WHOLE_BYTES);
  const head = decodeText(bytes);
  const isStreamed = bytes.length === WHOLE_BYTES;
  if (hasLines(head)) return { rows: lineRows, isStreamed: false };
  if (/^\s*[[{]/.test(head)) return { rows: isStreamed ? streamedRows : documentRows, isStreamed };
  const header = headerIn(head);
  return header && { rows: (chunks) => csvRows(chunks, header), isStreamed: false };
}
