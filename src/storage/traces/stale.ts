// What the index has left to do. It is kept with the traces, so a crash loses none of it.
import { type SelectQueryBuilder, sql } from "kysely";
import type { Db } from "../engine.ts";
import type { Cause, StaleQuery, StaleTrace } from "../span-store.ts";
import type { Tables } from "../tables.ts";

/** A trace without its root is derived once it has been quiet for this long. */
const QUIET_MS = 500;
/** Spans are left to the replica that took them for this long, so that two do not derive the same. */
const TAKEOVER_MS = 10_000;

export interface Receiver {
  id: number;
  startedAt: number;
}

type Traces = SelectQueryBuilder<Tables, "traces", object>;

const allBut = (db: Db, except: string[]): Traces =>
  db.selectFrom("traces").$if(except.length > 0, (query) => query.where("trace_id", "not in", except));

function staleFor(cause: Cause, traces: Traces, { generation, urgency }: StaleQuery, own: Receiver): Traces {
  const [now, isEager] = [Date.now(), urgency !== "due"];
  if (cause === "outdated")
    return traces.where("generation", "<", generation).where("due_at", "is", null).orderBy("generation");
  if (cause === "unsearched")
    return (isEager ? traces : traces.where("redo_at", "<=", now)).where("redo_at", "is not", null).orderBy("redo_at");
  const arrived = traces.where("due_at", "is not", null).orderBy("due_at");
  if (isEager) return arrived;
  // The sums keep the database from choosing the index of all arrivals.
  const cameBefore = (time: number) => sql<boolean>`received_at + 0 < ${time}`;
  return arrived
    .where((eb) => eb.or([eb(sql`due_at + 0`, "<=", now), cameBefore(now - QUIET_MS)]))
    .where((eb) => eb.or([eb("receiver", "=", own.id), cameBefore(Math.max(now - TAKEOVER_MS, own.startedAt))]));
}

export async function findStale(db: Db, cause: Cause, query: StaleQuery, own: Receiver): Promise<StaleTrace[]> {
  const rows = await staleFor(cause, allBut(db, query.except), query, own)
    .select(["trace_id", "revision", "derived_revision", "generation", "open_generation"])
    .select(["size", "sent_size", "derived_size"])
    .limit(query.limit)
    .execute();
  return rows.map((row) => ({
    traceId: row.trace_id,
    revision: row.revision,
    size: row.size,
    sentSize: row.sent_size,
    newSize: row.size - row.derived_size,
    openAt: cause === "arrived" && row.open_generation === query.generation ? row.derived_revision : undefined,
    lacksOnlyText: row.generation === query.generation && row.open_generation === null,
  }));
}

export async function backlogOf(db: Db, except: string[]): Promise<number> {
  // A trace that waits counts for something, even if all that came was a repeat.
  const { bytes } = await allBut(db, except)
    .select(sql<number | null>`sum(size - derived_size + 1)`.as("bytes"))
    .where("due_at", "is not", null)
    .executeTakeFirstOrThrow();
  return bytes ?? 0;
}
