import type { TurnSummary } from "../../analysis/summary.ts";
import { type Db, inBatches } from "../engine.ts";
import { summaryOf } from "./turn-rows.ts";

export async function turnsIn(db: Db, traceIds: string[]): Promise<TurnSummary[]> {
  const rows = await inBatches(traceIds, (batch) =>
    db
      .selectFrom("traces")
      .innerJoin("turns", "turns.trace_key", "traces.key")
      .selectAll("turns")
      .where("trace_id", "in", batch)
      .execute(),
  );
  return rows.map(summaryOf);
}

export async function turnsWith(
  db: Db,
  column: "user_id" | "conversation_id" | "run_id",
  values: string[],
): Promise<TurnSummary[]> {
  const rows = await inBatches([...new Set(values)], (batch) =>
    db.selectFrom("turns").selectAll().where(column, "in", batch).execute(),
  );
  return rows.map(summaryOf);
}
