import { type Expression, sql } from "kysely";
import type { Derived } from "../../analysis/derived.ts";
import { type Db, inBatches } from "../engine.ts";
import type { Tables } from "../tables.ts";

export const aliasRows = (trace_key: number, { aliases = [] }: Derived): Tables["turn_aliases"][] =>
  aliases.map(({ name, turnId, isGuess }) => ({ trace_key, name, turn_id: turnId, is_guess: Number(isGuess) }));

/** A recall that is tied to a former id is tied again, which also moves its lessons' credit. */
export async function retieRecalls(tx: Db, traceKeys: number[]): Promise<void> {
  await inBatches(traceKeys, (keys) => {
    const names = tx.selectFrom("turn_aliases").select("name").where("trace_key", "in", keys);
    return tx.updateTable("recalls").set({ due_at: 0 }).where("trajectory_id", "in", names).execute();
  });
}

/** A running turn goes by its service's name until its root names the agent. Feedback for the one passes to the other. */
export async function followAgents(
  tx: Db,
  dropped: { id: string; agent: string }[],
  byTrace: Map<number, Derived>,
): Promise<void> {
  if (dropped.length === 0) return;
  const traces = [...byTrace.values()];
  const byId = Map.groupBy(
    traces.flatMap(({ turns }) => turns),
    ({ id }) => id,
  );
  const newIds = new Map(traces.flatMap(({ aliases = [] }) => aliases.map(({ name, turnId }) => [name, turnId])));
  for (const { id, agent } of dropped) {
    const heirs = byId.get(id) ?? byId.get(newIds.get(id) ?? "") ?? [];
    const [heir] = heirs;
    if (!heir || heirs.some((turn) => turn.agent === agent)) continue;
    const formerNames = tx
      .selectFrom("turn_aliases")
      .select("name")
      .where("trace_key", "=", tx.selectFrom("traces").select("key").where("trace_id", "=", heir.trace_id))
      .where("turn_id", "=", heir.id);
    await tx
      .updateTable("feedback")
      .set({ agent: heir.agent })
      .where((eb) => eb("target", "=", id).or("target", "in", formerNames))
      .where("target_type", "=", "trajectory_id")
      .where("agent", "=", agent)
      .execute();
  }
}

/** The present id of the turn that had this one. */
export const presentId = (db: Db, id: string): Expression<string> =>
  sql`coalesce(${db
    .selectFrom("turn_aliases")
    .select("turn_id")
    .where("trace_key", "=", db.selectFrom("traces").select("key").where("trace_id", "=", id.slice(0, 32)))
    .where("name", "=", id)}, ${id})`;
