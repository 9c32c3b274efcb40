// Weights and files cannot forget, so erasure names them, and the ledger keeps only the count.
import { sql } from "kysely";
import type { LedgerEntry } from "../../api/ledger.ts";
import { type Db, type Engine, inBatches } from "../../storage/engine.ts";
import { markOf } from "./sources.ts";
import { readEntries } from "./store.ts";

export interface Wanted {
  traceIds: string[];
  /** Without an agent, under any. */
  conversations: { id: string; agent?: string }[];
  /** Users' ids without their channel. They find only turns that have expired, as a stored one says whose it is. */
  senders: { id: string; agent?: string }[];
}

export type Uses = { entry_id: string; id: string }[];

/** A turn's id starts with its trace's. */
const TRACE_ID = sql<string>`substr(ledger_sources.id, 1, 32)`;

export async function findUses(db: Db, { traceIds, conversations, senders }: Wanted): Promise<Uses> {
  const uses = db.selectFrom("ledger_sources").select(["entry_id", "ledger_sources.id"]);
  const marked = (column: "conversation" | "sender", { id, agent }: Wanted["senders"][number]) =>
    uses.where(column, "=", markOf(id)).$if(agent !== undefined, (query) => query.where("agent", "=", agent ?? ""));
  const found: Uses[] = [];
  for (const traceId of traceIds)
    found.push(await uses.where("id", ">=", traceId).where("id", "<", `${traceId}z`).execute());
  for (const conversation of conversations) found.push(await marked("conversation", conversation).execute());
  for (const sender of senders) {
    const expired = marked("sender", sender).leftJoin("traces", (join) => join.on("traces.trace_id", "=", TRACE_ID));
    found.push(await expired.where("traces.key", "is", null).execute());
  }
  return [...new Map(found.flat().map((use) => [`${use.entry_id} ${use.id}`, use])).values()];
}

export const entriesWith = (db: Db, uses: Uses): Promise<LedgerEntry[]> =>
  readEntries(db, [...new Set(uses.map(({ entry_id }) => entry_id))]);

export async function removeUses({ writer }: Engine, uses: Uses): Promise<void> {
  for (const [entryId, ofEntry] of Map.groupBy(uses, ({ entry_id }) => entry_id)) {
    await writer.transaction().execute(async (tx) => {
      const { length } = await inBatches(
        ofEntry.map(({ id }) => id),
        (ids) => tx.deleteFrom("ledger_sources").where("entry_id", "=", entryId).where("id", "in", ids).returning("id"),
      );
      await tx
        .updateTable("ledger_entries")
        .set((eb) => ({ sources: eb("sources", "-", length), erased: eb("erased", "+", length) }))
        .where("id", "=", entryId)
        .execute();
    });
  }
}
