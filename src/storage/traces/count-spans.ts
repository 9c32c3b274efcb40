// Counts each span once, in the commit that stores it. The ids that a trace begins with ride in its own row, so a trace
// that comes whole costs no lookup and no further row. Other ids get a row each, which costs the same in any long trace.
import { addUsage } from "../daily-usage.ts";
import type { Db, Engine } from "../engine.ts";
import type { Arrival } from "../span-store.ts";

/** The trace's row is read with each arrival, so it must stay short. */
const MAX_FIRST_SPANS = 128;
const ID_BYTES = 8;

/** Bytes by span id. Of several copies the first stands. */
export type SentSpans = Map<string, number>;

export interface CountedTrace {
  key: number;
  sent: SentSpans;
  /** This commit made its row. */
  isNew: boolean;
  firstSpans: Uint8Array | null;
}

export function sentIn(arrivals: Arrival[]): SentSpans {
  const sent: SentSpans = new Map();
  for (const { counted = [] } of arrivals)
    for (const { spanId, size } of counted) if (!sent.has(spanId)) sent.set(spanId, size);
  return sent;
}

export const firstSpansOf = (sent: SentSpans): Buffer =>
  Buffer.from([...sent.keys()].slice(0, MAX_FIRST_SPANS).join(""), "hex");

function idsIn(packed: Uint8Array | null): Set<string> {
  const bytes = Buffer.from(packed ?? []);
  const idAt = (_: unknown, at: number): string => bytes.toString("hex", at * ID_BYTES, (at + 1) * ID_BYTES);
  return new Set(Array.from({ length: bytes.length / ID_BYTES }, idAt));
}

/** The commit must hold the traces' rows. This comes last in it, since others may wait for the day's row. */
export async function countSpans(engine: Engine, tx: Db, traces: CountedTrace[], receiver: number): Promise<void> {
  const used = { spans: 0, bytes: 0 };
  function count(size = 0): void {
    used.spans++;
    used.bytes += size;
  }
  const later: { trace_key: number; span_id: string }[] = [];
  for (const { key, sent, isNew, firstSpans } of traces) {
    const known = isNew ? undefined : idsIn(firstSpans);
    let room = isNew ? MAX_FIRST_SPANS : 0;
    for (const [span_id, size] of sent) {
      if (room-- > 0) count(size);
      else if (!known?.has(span_id)) later.push({ trace_key: key, span_id });
    }
  }
  if (later.length > 0) {
    const insert = tx.insertInto("later_spans").onConflict((conflict) => conflict.doNothing());
    const added = await engine.insertAll(tx, later, (batch) => insert.values(batch).returningAll());
    const sentByKey = new Map(traces.map(({ key, sent }) => [key, sent]));
    for (const { trace_key, span_id } of added) count(sentByKey.get(trace_key)?.get(span_id));
  }
  if (used.spans > 0) await addUsage(tx, used, receiver);
}
