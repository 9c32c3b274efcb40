import type { Mention } from "../../analysis/mentions.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { type Db, inBatches } from "../engine.ts";
import { summaryOf, turnRows, turnsOfTraces } from "./turn-rows.ts";

export async function turnsIn(db: Db, traceIds: string[]): Promise<TurnSummary[]> {
  const rows = await inBatches(traceIds, (batch) => turnsOfTraces(db, batch));
  return rows.map(summaryOf);
}

export async function turnsWith(
  db: Db,
  column: "user_id" | "conversation_id" | "run_id",
  values: string[],
): Promise<TurnSummary[]> {
  const rows = await inBatches([...new Set(values)], (batch) => turnRows(db).where(column, "in", batch));
  return rows.map(summaryOf);
}

export const findMentions = (
  db: Db,
  type: Mention["type"],
  ids: string[],
): Promise<(Omit<Mention, "ended_at"> & { trace_id: string })[]> =>
  inBatches(ids, (batch) =>
    db
      .selectFrom("mentions")
      .innerJoin("traces", "traces.key", "trace_key")
      .select(["trace_id", "type", "id", "channel", "agent"])
      .where("id", "in", batch)
      .where("type", "=", type),
  );
