// The command's half of an import: it reads the sources, and sends their spans in batches.
import type { Client } from "../../../api/client.ts";
import { encodeProtobuf } from "../../../otlp/protobuf.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./bytes.ts";
import { Discovery } from "./discover.ts";
import { FORMATS, type Item, type ReadOptions, type Source, type Spans } from "./source.ts";
import { type FormatTally, Summary } from "./summary.ts";

const BATCH_BYTES = 4 * 2 ** 20;
const BATCH_SPANS = 4000;

export interface ImportOptions extends ReadOptions {
  onProgress?(share: number): void;
}

type Part = Pick<Spans, "lineage"> & { path: string; count: number; bytes: Buffer };

/** A fault in a source ends that source alone. A fault in the service is not caught here, and ends the import. */
async function* itemsIn(source: Source, summary: Summary, onBytes: (count: number) => void): AsyncGenerator<Item> {
  try {
    yield* source.read(onBytes);
  } catch (error) {
    summary.failure(source.path, error);
  }
}

async function send(batch: Part[], more: boolean, tally: FormatTally, summary: Summary, api?: Client): Promise<void> {
  const parts = batch.map(({ bytes, lineage }) => ({ spans: bytes.toString("base64"), lineage }));
  const answer = await api?.call("POST /v1/imports", { body: { parts, more } });
  for (const [index, { path, count, lineage }] of batch.entries()) {
    const { already_recorded, new_spans = count, erased, rejection } = answer?.items[index] ?? {};
    const isTurn = lineage?.length === 1;
    if (!already_recorded) tally.spans += count;
    else if (isTurn) summary.skip(path, "turns that were recorded already");
    tally.new_spans += new_spans;
    if (isTurn && new_spans > 0) tally.new_turns = (tally.new_turns ?? 0) + 1;
    if (rejection) summary.problem(path, rejection);
    if (erased) summary.skip(path, "spans of what was erased");
  }
}

/** Without `api`, sources are only read and checked. */
export async function importPaths(paths: string[], options: ImportOptions, api?: Client): Promise<Summary> {
  const summary = new Summary();
  const discovery = new Discovery(options, summary);
  for (const path of paths) await discovery.add(path);
  const sources = discovery.sources();
  const total = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;

  for (const format of FORMATS) {
    const ofFormat = sources.filter((source) => source.format === format);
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
      for await (const item of itemsIn(source, summary, advance)) {
        if (item.type === "problem") summary.problem(item.path ?? path, item.message, item.line);
        if (item.type === "skipped") summary.skip(path, item.reason);
        if (item.type !== "spans") continue;
        const [bytes, count] = [encodeProtobuf(item.spans), item.spans.length];
        if (bytes.length > MAX_RECORD_BYTES) summary.problem(path, `a turn in it is ${TOO_LARGE}`);
        else batch.push({ path, count, bytes, lineage: item.lineage });
        load += Math.max(bytes.length, (Math.max(count, 1) * BATCH_BYTES) / BATCH_SPANS);
        if (load < BATCH_BYTES) continue;
        await send(batch.splice(0), true, tally, summary, api);
        load = 0;
      }
      advance(source.bytes);
    }
    await send(batch, false, tally, summary, api);
  }
  return summary;
}
