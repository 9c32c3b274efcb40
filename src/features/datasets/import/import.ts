// The reading half of an import: it reads the sources, and delivers their spans in batches.

import { IMPORT_FORMATS } from "../../../api/import-text.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "./bytes.ts";
import type { Deliver, Part } from "./deliver.ts";
import { deliverAtRate } from "./deliver.ts";
import { Discovery } from "./discover.ts";
import { nameAgent } from "./name-agent.ts";
import type { Item, ReadOptions, Source } from "./source.ts";
import { type FormatTally, HOLD_SPANS, Summary } from "./summary.ts";

const BATCH_BYTES = 2 ** 20;
const BATCH_SPANS = 1000;
const KEEPS_CONTENT = "its spans are stored as they are, so --no-content cannot apply; import this file without it";

export interface ImportOptions extends ReadOptions {
  onProgress?(share: number): void;
}

type Batch = (Part & { path: string })[];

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
  batch: Batch,
  more: boolean,
  tally: FormatTally,
  summary: Summary,
  deliver?: Deliver,
): Promise<void> {
  const answer = deliver && (await deliverAtRate(deliver, batch, more));
  for (const [index, { path, spans, lineage }] of batch.entries()) {
    const { already_recorded, new_spans = spans.length, erased, rejection } = answer?.[index] ?? {};
    const isTurn = lineage !== undefined && lineage.length <= 1;
    if (!already_recorded) tally.spans += spans.length;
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
  const sources = discovery.sources().sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  const total = sources.reduce((sum, { bytes }) => sum + bytes, 0);
  let done = 0;

  for (const format of IMPORT_FORMATS) {
    const ofFormat = sources.filter((source) => source.format === format);
    if (ofFormat.length === 0) continue;
    const tally = summary.begin(format, ofFormat.length);
    const batch: Batch = [];
    let load = 0;
    let sending: Promise<void> | undefined;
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
        const { spans, lineage } = item;
        if (options.agent !== undefined) nameAgent(spans, options.agent);
        summary.noteTimes(spans);
        const size = spans.reduce((sum, { bytes }) => sum + bytes.length, 0);
        if (size > MAX_RECORD_BYTES) summary.problem(path, `a turn in it is ${TOO_LARGE}`);
        else batch.push({ path, spans, lineage, rejected: [] });
        load += Math.max(size, (Math.max(spans.length, 1) * BATCH_BYTES) / BATCH_SPANS);
        if (load < BATCH_BYTES) continue;
        // One batch is stored while the next is read. Its fault is thrown where it is awaited.
        await sending;
        sending = send(batch.splice(0), true, tally, summary, deliver);
        sending.catch(() => {});
        load = 0;
      }
      advance(source.bytes);
    }
    await sending;
    await send(batch, false, tally, summary, deliver);
  }
  return summary;
}
