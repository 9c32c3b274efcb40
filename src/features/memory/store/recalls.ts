import { type RawBuilder, type Selectable, sql } from "kysely";
import type { TurnSummary } from "../../../analysis/summary.ts";
import type { Lift, Recall } from "../../../api/memory.ts";
import { DAY, isoOf } from "../../../lib/time.ts";
import { type Db, type Engine, inBatches } from "../../../storage/engine.ts";
import type { MemoryTables } from "../../../storage/memory-tables.ts";
import { type Page, type PageRequest, pageOf } from "../../../storage/pages.ts";
import { presentId } from "../../../storage/traces/aliases.ts";
import { summaryOf, turnsWithIds } from "../../../storage/traces/turn-rows.ts";
import { countChanges } from "../counts.ts";
import { idsOf } from "../lesson.ts";

export type NewRecall = Omit<Recall, "turn">;
type Filter = { id?: string; agent?: string; conversation_id?: string; trajectory_id?: string };
/** `dueAt` is when to look again, or null for never. */
type RecallOutcome = Pick<Recall, "id" | "turn"> & { dueAt: number | null };
/** A conversation between two draws, with the mean of each measure over its turns that have one. */
export type Draw = { holdout: boolean } & Record<Lift["measure"], number | null>;

/** A recall is made as its turn begins. The margin is for hosts that ask first, and for clocks that differ. */
const CLOCK_MARGIN_MS = 60_000;
/** Most turns have ended and been exported by then. */
const FIRST_LOOK_MS = 2000;

function recallOf(row: Selectable<MemoryTables["recalls"]>): Recall {
  const { key, in_lift, due_at, trajectory_id, outcome, failed_calls, reward, ...recall } = row;
  return {
    ...recall,
    at: isoOf(row.at),
    holdout: row.holdout === 1,
    drawn_at: row.drawn_at === null ? null : isoOf(row.drawn_at),
    lesson_ids: JSON.parse(row.lesson_ids),
    memory_ids: JSON.parse(row.memory_ids),
    choices: JSON.parse(row.choices ?? "[]"),
    turn: trajectory_id && outcome ? { trajectory_id, outcome, failed_calls: failed_calls ?? 0, reward } : null,
  };
}

/** The concatenation hides the agent's index, which must not be chosen over a far narrower one. */
const nearestTurn = (condition: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`(select near.id from (
    select turns.id, turns.kind, abs(turns.started_at - recalls.at) as distance from turns
    where ${condition} and turns.agent || '' = recalls.agent and turns.kind != 'rollout'
  ) as near order by near.kind = 'subagent', near.distance, near.id limit 1)`;

/** A turn with a run id of its own is not the turn of a recall that names another. */
const TURN_ID = sql<string | null>`coalesce(
  ${nearestTurn(sql`turns.run_id = recalls.run_id`)},
  ${nearestTurn(sql`turns.trace_key = (select traces.key from traces where traces.trace_id = recalls.trace_id)`)},
  ${nearestTurn(sql`turns.conversation_id = recalls.conversation_id
    and turns.started_at between recalls.at - ${CLOCK_MARGIN_MS} and recalls.at + ${CLOCK_MARGIN_MS}
    and recalls.trace_id is null and (recalls.run_id is null or turns.run_id is null)`)})`;

async function saveOutcomes(tx: Db, outcomes: RecallOutcome[]): Promise<void> {
  const recalls = tx.selectFrom("recalls").selectAll();
  const read = async (column: "id" | "trajectory_id", values: string[]): Promise<Recall[]> =>
    (await inBatches([...new Set(values)], (batch) => recalls.where(column, "in", batch))).map(recallOf);
  const own = await read("id", idsOf(outcomes));
  // A turn counts once for a lesson, however many of its recalls held it.
  const turnIds = [...own, ...outcomes].flatMap(({ turn }) => turn?.trajectory_id ?? []);
  const before = await read("trajectory_id", turnIds);

  for (const [outcome, alike] of Map.groupBy(outcomes, ({ turn, dueAt }) => JSON.stringify([turn, dueAt]))) {
    const [turn, due_at]: [RecallOutcome["turn"], number | null] = JSON.parse(outcome);
    const result = turn ?? { trajectory_id: null, outcome: null, failed_calls: null, reward: null };
    const update = tx.updateTable("recalls").set({ ...result, due_at });
    await update.where("id", "in", idsOf(alike)).execute();
  }

  await inBatches(countChanges(before, await read("trajectory_id", turnIds)), (batch) =>
    tx
      .insertInto("lesson_counts")
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(["lesson_id", "agent"]).doUpdateSet((eb) => ({
          turns: eb("lesson_counts.turns", "+", eb.ref("excluded.turns")),
          helpful: eb("lesson_counts.helpful", "+", eb.ref("excluded.helpful")),
          harmful: eb("lesson_counts.harmful", "+", eb.ref("excluded.harmful")),
        })),
      ),
  );
}

export class RecallStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async add({ at, holdout, drawn_at, lesson_ids, memory_ids, choices, ...recall }: NewRecall): Promise<void> {
    await this.#engine.writer
      .insertInto("recalls")
      .values({
        ...recall,
        at: Date.parse(at),
        holdout: Number(holdout),
        drawn_at: drawn_at === null ? null : Date.parse(drawn_at),
        lesson_ids: JSON.stringify(lesson_ids),
        memory_ids: JSON.stringify(memory_ids),
        choices: choices.length > 0 ? JSON.stringify(choices) : null,
        due_at: Date.parse(at) + FIRST_LOOK_MS,
      })
      .execute();
  }

  list({ id, agent, conversation_id, trajectory_id }: Filter, page: PageRequest): Promise<Page<Recall>> {
    const { reader } = this.#engine;
    const recalls = reader.selectFrom("recalls").selectAll();
    let query = recalls.where((eb) => eb.and({ id, conversation_id }));
    if (trajectory_id) query = query.where("trajectory_id", "in", [trajectory_id, presentId(reader, trajectory_id)]);
    if (agent !== undefined) query = query.where(trajectory_id ? sql`agent || ''` : sql.ref("agent"), "=", agent);
    return pageOf(query, page, recallOf);
  }

  /** Those whose turn should be looked at by now, each with the turn that it was made in, if that is recorded. */
  async due(now: number, limit: number): Promise<{ recall: Recall; turn: TurnSummary | undefined }[]> {
    const { reader } = this.#engine;
    const recalls = reader.selectFrom("recalls").selectAll().select(TURN_ID.as("turn_id"));
    const rows = await recalls.where("due_at", "<=", now).orderBy("due_at").limit(limit).execute();
    const turnIds = rows.flatMap(({ turn_id }) => turn_id ?? []);
    const turns = await turnsWithIds(reader, turnIds);
    const byId = new Map<string | null, TurnSummary>(turns.map((turn) => [turn.id, summaryOf(turn)]));
    return rows.map(({ turn_id, ...row }) => ({ recall: recallOf(row), turn: byId.get(turn_id) }));
  }

  /** Those of the turns that recalled, outside the holdout. */
  async madeIn(trajectoryIds: string[]): Promise<Set<string>> {
    const told = this.#engine.reader.selectFrom("recalls").select("trajectory_id").where("holdout", "=", 0);
    const rows = await inBatches(trajectoryIds, (batch) => told.where("trajectory_id", "in", batch));
    return new Set(rows.flatMap(({ trajectory_id }) => trajectory_id ?? []));
  }

  async makeDue(trajectoryIds: string[]): Promise<void> {
    const update = this.#engine.writer.updateTable("recalls").set({ due_at: 0 });
    await inBatches(trajectoryIds, (batch) => update.where("trajectory_id", "in", batch));
  }

  /** Moves the lessons' counts by the difference, so that repeating it changes nothing. */
  saveOutcomes(outcomes: RecallOutcome[]): Promise<void> {
    return this.#engine.exclusively("recalls", (tx) => saveOutcomes(tx, outcomes));
  }

  /** Only turns that were given a lesson count, or in the holdout would have been. */
  async draws(agent: string, from: Date): Promise<Draw[]> {
    const share = (of: string): RawBuilder<unknown> => sql`cast(avg(${sql.raw(of)}) as double precision)`;
    const { rows } = await sql<Omit<Draw, "holdout"> & { holdout: number }>`
      select holdout, avg(reward) as reward,
        ${share("case outcome when 'ok' then 1 else 0 end")} as answered,
        ${share("case failed_calls when 0 then 1 else 0 end")} as no_failed_call
      from (
        select distinct conversation_id, drawn_at / ${sql.lit(DAY)} as drawn_on, holdout,
          trajectory_id, outcome, failed_calls, reward
        from recalls
        where agent = ${agent} and at >= ${from.getTime()} and type = 'recall' and drawn_at is not null
          and trajectory_id is not null and lesson_ids != '[]' and in_lift = 1
      ) as given
      group by conversation_id, drawn_on, holdout`.execute(this.#engine.reader);
    return rows.map((row) => ({ ...row, holdout: row.holdout === 1 }));
  }
}
