import type { Mention } from "../analysis/mentions.ts";
import { type Db, type Engine, inBatches } from "./engine.ts";

export type StoredMention = Omit<Mention, "ended_at"> & { trace_id: string };

/** Drops the mentions of the traces in `cleared` and stores `byTrace`. */
export async function writeMentions(
  engine: Engine,
  tx: Db,
  byTrace: Map<number, Mention[]>,
  cleared: number[],
): Promise<void> {
  await inBatches(cleared, (keys) => tx.deleteFrom("mentions").where("trace_key", "in", keys).execute());
  const rows = [...byTrace].flatMap(([trace_key, mentions]) =>
    mentions.map(({ type, id, channel, agent }) => ({ trace_key, type, id, channel, agent })),
  );
  await engine.insertAll(tx, rows, (batch) => tx.insertInto("mentions").values(batch));
}

export const findMentions = (db: Db, type: Mention["type"], ids: string[]): Promise<StoredMention[]> =>
  inBatches(ids, (batch) =>
    db
      .selectFrom("mentions")
      .innerJoin("traces", "traces.key", "trace_key")
      .select(["trace_id", "type", "id", "channel", "agent"])
      .where("id", "in", batch)
      .where("type", "=", type)
      .execute(),
  );
