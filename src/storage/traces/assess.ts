// Keeps the reward and the findings in a turn's row in step with its feedback and with its conversation's earlier turns.
import { type Expression, type Selectable, type SqlBool, sql } from "kysely";
import { findingsOf } from "../../analysis/findings/across-turns.ts";
import { rewardOf } from "../../analysis/reward.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { DAY } from "../../lib/time.ts";
import { type Db, type Engine, inBatches } from "../engine.ts";
import { feedbackNear, feedbackOfTurns, TURN_ID } from "../feedback.ts";
import type { Tables } from "../tables.ts";
import { jsonOrNull, lockTurns, summaryOf, type TurnChange, turnRows, turnsWithIds } from "./turn-rows.ts";

const FAILED_BEFORE = sql<SqlBool>`exists (select 1 from failed_calls as earlier where earlier.digest = failed_calls.digest
  and earlier.started_at < failed_calls.started_at and earlier.started_at >= failed_calls.started_at - ${sql.lit(DAY)})`;

async function assess(engine: Engine, tx: Db, ids: string[], keys: number[] = []): Promise<void> {
  const found = [
    ...(await turnsWithIds(tx, ids)),
    ...(await inBatches(keys, (some) => turnRows(tx).where("key", "in", some))),
  ];
  const rows = [...new Map(found.map((row) => [row.key, row])).values()];
  await inBatches(rows, async (batch) => {
    const turnKeys = batch.map(({ key }) => key);
    const repeats = tx.selectFrom("failed_calls").selectAll().where("turn_key", "in", turnKeys).where(FAILED_BEFORE);
    const givenTo = await feedbackOfTurns(tx, batch);
    const repeatsIn = Map.groupBy(await repeats.execute(), ({ turn_key }) => turn_key);
    const changed: number[] = [];
    for (const row of batch) {
      const feedback = givenTo.get(row.id) ?? [];
      const failedBefore = new Set(repeatsIn.get(row.key)?.map(({ digest }) => digest));
      const [{ reward }, findings] = [
        rewardOf(feedback),
        jsonOrNull(findingsOf(summaryOf(row), feedback, failedBefore)),
      ];
      if (reward === row.reward && findings === row.findings) continue;
      await tx.updateTable("turns").set({ reward, findings }).where("key", "=", row.key).execute();
      changed.push(row.key);
    }
    return [await engine.warehouse?.refresh(tx, changed)];
  });
}

/** Notes which turn some feedback is about now. Gives the turns that gained or lost any, and those of `rewritten` that hold some. */
async function relink(tx: Db, which: Expression<SqlBool>, rewritten = new Set<string | null>()): Promise<string[]> {
  const rows = await tx
    .selectFrom("feedback")
    .select(["key", "turn_id", TURN_ID.as("now")])
    .where(which)
    .execute();
  const moved = rows.filter(({ turn_id, now }) => turn_id !== now);
  await inBatches(moved, (batch) =>
    tx
      .updateTable("feedback")
      .set({ turn_id: TURN_ID })
      .where(
        "key",
        "in",
        batch.map(({ key }) => key),
      ),
  );
  return [...moved, ...rows.filter(({ now }) => rewritten.has(now))].flatMap(({ turn_id, now }) =>
    [turn_id, now].filter((id) => id !== null),
  );
}

const among = (column: keyof Selectable<Tables["feedback"]>, values: string[]): Expression<SqlBool> =>
  sql`${sql.ref(column)} in (${sql.join(values)})`;

/** For feedback that was just added, or given another target. */
export async function assessFeedback(engine: Engine, tx: Db, ids: string[]): Promise<void> {
  await assess(engine, tx, await inBatches(ids, (batch) => relink(tx, among("id", batch))));
}

/** In a transaction. What lessons were credited with stays, as it does when a recall expires. */
export async function removeFeedback(engine: Engine, tx: Db, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await lockTurns(engine, tx);
  const removed = await inBatches(ids, (batch) =>
    tx.deleteFrom("feedback").where("id", "in", batch).returning("turn_id"),
  );
  await assess(
    engine,
    tx,
    removed.flatMap(({ turn_id }) => turn_id ?? []),
  );
}

/** The turns that follow one of these by a day at most, or are one, and have one of its failures. */
function failingAlike(tx: Db, turns: TurnSummary[], also: Expression<SqlBool>): Promise<number[]> {
  const failures = turns.flatMap(({ conversation_id, started_at, failures = [] }) =>
    conversation_id === null ? [] : failures.map(([digest]) => ({ digest, at: Date.parse(started_at) })),
  );
  return inBatches(failures, async (batch) => {
    const times = batch.map(({ at }) => at);
    const rows = await tx
      .selectFrom("failed_calls")
      .select("turn_key")
      .where(
        "digest",
        "in",
        batch.map(({ digest }) => digest),
      )
      .where("started_at", ">=", Math.min(...times))
      .where("started_at", "<=", Math.max(...times) + DAY)
      .where(also)
      .execute();
    return rows.map(({ turn_key }) => turn_key);
  });
}

async function relinkAround(tx: Db, { added, removed }: TurnChange): Promise<string[]> {
  if (!(await tx.selectFrom("feedback").select("key").limit(1).executeTakeFirst())) return [];
  const rewritten = new Set(added.map(({ id }) => id));
  return [
    ...(await inBatches(added, (batch) => relink(tx, sql`key in ${feedbackNear(tx, batch)}`, rewritten))),
    ...(await inBatches(removed, (batch) =>
      relink(
        tx,
        among(
          "turn_id",
          batch.map(({ id }) => id),
        ),
      ),
    )),
  ];
}

/** For the commit that wrote these turns, once their aliases and feedback are written too. */
export async function assessAround(engine: Engine, tx: Db, change: TurnChange): Promise<void> {
  const repeating = await failingAlike(tx, change.added, FAILED_BEFORE);
  const orphaned = await failingAlike(tx, change.removed, sql`not ${FAILED_BEFORE}`);
  await assess(engine, tx, await relinkAround(tx, change), [...repeating, ...orphaned]);
}
