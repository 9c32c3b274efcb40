// The reading half of an import: it reads the sources, and sends their spans in batches.
import type { Client } from "../../../api/client.ts";
import { IMPORT_FORMATS, type ImportPart, type ImportResult } from "../../../api/datasets.ts";
import { encodeProtobuf } from "../../../otlp/protobuf.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./bytes.ts";
import { Discovery } from "./discover.ts";
import { nameAgent } from "./name-agent.ts";
import type { Item, ReadOptions, Source, Spans } from "./source.ts";
import { type FormatTally, HOLD_SPANS, Summary } from "./summary.ts";

const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_SPANS = 4000;
const KEEPS_CONTENT = "its spans are stored as they are, so --no-content cannot apply; import this file without it";

/** Takes parts to the store: over the API for the command, and directly for an upload. */
export type Deliver = (parts: ImportPart[], more: boolean) => Promise<ImportResult[]>;

export const deliverTo =
  (api: Client): Deliver =>
  async (parts, more) =>
    (await api.call("POST /v1/imports", { body: { parts, more } })).items;

export interface ImportOptions extends ReadOptions {
  onProgress?(share: number): void;
}

type Part = Pick<Spans, "lineage"> & { path: string; count: number; bytes: Buffer };

/** A fault in a source ends that source alone. A fault in the service is not caught here, and ends the import. */
async function* itemsIn(
  source: Source,
  { content }: ReadOptions,
  summary: Summary,
  onBytes: (count: number) => void,
): AsyncGenerator<Item> {
  try {
    if (!content && source.format !== "spool" && HOLD_SPANS.has(source.format)) throw new Error(KEEPS_CONTENT);
    yield* source.read(onBytes);
  } catch (error) {
    summary.failure(source.path, error);
  }
}

async function send(
  batch: Part[],
  more: boolean,
  tally: FormatTally,
  summary: Summary,
  deliver?: Deliver,
): Promise<void> {
  const parts = batch.map(({ bytes, lineage }) => ({ spans: bytes.toString("base64"), lineage }));
  const answer = await deliver?.(parts, more);
  for (const [index, { path, count, lineage }] of batch.entries()) {
    const { already_recorded, new_spans = count, erased, rejection } = answer?.[index] ?? {};
    const isTurn = lineage !== undefined && lineage.length <= 1;
    if (!already_recorded) tally.spans += count;
    else if (isTurn) summary.skip(path, "turns that were recorded already");
    tally.new_spans += new_spans;
    if (isTurn && new_spans > 0) tally.new_turns = (tally.new_turns ?? 0) + 1;
    if (rejection) summary.problem(path, rejection);
    if (erased) summary.skip(path, "spans of what was erased");
  }
}

/** Without `deliver`, sources are only read and checked. */
export async function importPaths(paths: string[], options: ImportOptions, deliver?: Deliver): Promise<Summary> {
  const summary = new Summary();
  const discovery = new Discovery(options, summary);
  for (const path of paths) await discovery.add(path);
  const sources = discovery.sources();
  const total = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;

  for (const format of IMPORT_FORMATS) {
    const ofFormat = sources
      .filter((source) => source.format === format)
      .sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
    if (ofFormat.length === 0) continue;
    const tally = summary.begin(format, ofFormat.length);
    const batch: Part[] = [];
    let load = 0;
    for (const source of ofFormat) {
      const [path, end] = [source.path, done + source.bytes];
      const advance = (bytes: number): void => {
        done = Math.min(end, done + bytes);
        options.onProgress?.(done / Math.max(1, total));
      };
      for await (const item of itemsIn(source, options, summary, advance)) {
        if (item.type === "problem") summary.problem(item.path ?? path, item.message, item.line);
        if (item.type === "skipped") summary.skip(path, item.reason);
        if (item.type === "undated") summary.undated++;
        if (item.type !== "spans") continue;
        if (options.agent !== undefined) nameAgent(item.spans, options.agent);
        summary.noteTimes(item.spans);
        const [bytes, count] = [encodeProtobuf(item.spans), item.spans.length];
        if (bytes.length > MAX_RECORD_BYTES) summary.problem(path, `a turn in it is ${TOO_LARGE}`);
        else batch.push({ path, count, bytes, lineage: item.lineage });
        load += Math.max(bytes.length, (Math.max(count, 1) * BATCH_BYTES) / BATCH_SPANS);
        if (load < BATCH_BYTES) continue;
        await send(batch.splice(0), true, tally, summary, deliver);
        load = 0;
      }
      advance(source.bytes);
    }
    await send(batch, false, tally, summary, deliver);
  }
  return summary;
}
