// Tells which format a file of records is in, and reads it.
import type { JsonObject } from "../../../../lib/json.ts";
import { messageOf } from "../../../../lib/text.ts";
import { contentOf, type Input } from "../bytes.ts";
import { chatLog } from "../chat/chat-log.ts";
import { claudeCode } from "../chat/claude-code.ts";
import type { RecordFormat } from "../record-format.ts";
import { layoutOf, type Rows } from "../records/index.ts";
import { type Item, problem, type ReadOptions, type Source } from "../source.ts";
import { jaeger } from "./jaeger.ts";
import { langfuse } from "./langfuse.ts";
import { phoenix } from "./phoenix.ts";
import { resourceGroups } from "./resource-groups.ts";

/** A transcript can open with many lines of bookkeeping. */
const TRIED_RECORDS = 200;

/** The first that fits counts. Some remember one file for the next, so each import has its own. */
export const recordFormats = (): RecordFormat[] => [resourceGroups, jaeger, phoenix, claudeCode(), langfuse(), chatLog];

async function* readRows(
  rows: ReturnType<Rows>,
  { open, fits, ignores, noun }: RecordFormat,
  options: ReadOptions,
): AsyncGenerator<Item> {
  const reader = open(options);
  function itemsOf(record: JsonObject): Item[] {
    try {
      if (fits(record)) return reader.add(record);
      return ignores?.(record) ? [] : [problem(`not ${noun}`)];
    } catch (error) {
      return [problem(messageOf(error))];
    }
  }
  let count = 0;
  try {
    for await (const row of rows) {
      count++;
      if (row.type === "problem") yield row;
      else {
        const place = row.line === undefined ? `record ${count}: ` : "";
        for (const item of itemsOf(row.value))
          yield item.type === "problem" ? problem(place + item.message, row.line) : item;
      }
    }
  } finally {
    // What was read before a break in the file is kept.
    yield* reader.end?.() ?? [];
  }
}

export interface Recognition {
  source?: Source;
  /** For saying what else the file may be. */
  first?: JsonObject;
  fault?: unknown;
}

/** `isOtlp` says that the file is OTLP, which is read here only if it is one document too large to hold. */
export async function recognise(
  path: string,
  input: Input,
  { formats, options, isOtlp }: { formats: RecordFormat[]; options: ReadOptions; isOtlp: boolean },
): Promise<Recognition> {
  const layout = await layoutOf(input);
  if (!layout || (isOtlp && !layout.isStreamed)) return {};
  let [first, count]: [JsonObject | undefined, number] = [undefined, 0];
  try {
    for await (const row of layout.rows(contentOf(input))) {
      if (++count > TRIED_RECORDS) break;
      if (row.type === "problem") continue;
      first ??= row.value;
      const found = formats.find(({ fits }) => fits(row.value));
      if (!found) continue;
      const read: Source["read"] = (onBytes) => readRows(layout.rows(contentOf(input, onBytes)), found, options);
      const [format, order] = [isOtlp ? "otlp" : found.format, found.orderOf?.(row.value)];
      return { source: { format, path, bytes: input.size, order, read } };
    }
  } catch (fault) {
    return { first, fault };
  }
  return { first };
}
