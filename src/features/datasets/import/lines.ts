import JSON5 from "json5";
import { decodeText } from "../../../lib/decode-text.ts";
import { isObject, type JsonObject } from "../../../lib/json.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./bytes.ts";
import { type Problem, problem } from "./source.ts";

const LINE_FEED = 0x0a;

export interface Line {
  type: "line";
  line: number;
  bytes: Buffer;
}

export interface JsonLine {
  type: "json";
  line: number;
  size: number;
  value: JsonObject;
}

/** Unlike `readline`, this never holds more than the limit of a line. */
export async function* linesOf(
  chunks: AsyncIterable<Uint8Array>,
  maxBytes = MAX_RECORD_BYTES,
): AsyncGenerator<Line | Problem> {
  let [parts, size, line]: [Uint8Array[], number, number] = [[], 0, 0];
  const add = (part: Uint8Array): void => {
    size += part.length;
    if (size <= maxBytes) parts.push(part);
  };
  const finish = (): Line | Problem => {
    const bytes = size <= maxBytes && Buffer.concat(parts);
    [parts, size] = [[], 0];
    line++;
    return bytes ? { type: "line", line, bytes } : problem(`the line is ${TOO_LARGE}`, line);
  };
  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, from)) {
      add(chunk.subarray(from, end));
      yield finish();
      from = end + 1;
    }
    add(chunk.subarray(from));
  }
  if (size > 0) yield finish();
}

/** Python writes NaN and Infinity as bare words, which only the slower parser takes. */
const PYTHON_NUMBER = /[:,[]\s*-?(NaN|Infinity)\s*[,}\]]/;
export const NOT_JSON = "not valid JSON; each line must hold one whole object";

/** Undefined if it is none. The parser's own message is left out, since it quotes the text, which may hold a secret. */
export function parseJson(text: string): unknown {
  for (const parser of [JSON, JSON5]) {
    try {
      return parser.parse(text);
    } catch {
      if (!PYTHON_NUMBER.test(text)) break;
    }
  }
  return undefined;
}

export function parseLine(text: string, line: number): JsonLine | Problem {
  const value = parseJson(text);
  if (value === undefined) return problem(NOT_JSON, line);
  return isObject(value) ? { type: "json", line, size: text.length, value } : problem("not a JSON object", line);
}

export async function* jsonLinesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<JsonLine | Problem> {
  for await (const item of linesOf(chunks)) {
    if (item.type === "problem") yield item;
    else {
      const text = decodeText(item.bytes).trim();
      if (text) yield parseLine(text, item.line);
    }
  }
}
