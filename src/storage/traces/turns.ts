import { type Expression, type Selectable, type SqlBool, sql } from "kysely";
import { turnNamed } from "../../analysis/aliases.ts";
import { type DerivedTurn, deriveWithReleases } from "../../analysis/derive.ts";
import { callWord, labelWords, queryWords } from "../../analysis/search.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { TurnFilter } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { traceIdOf } from "../../model/turn-id.ts";
import type { Engine } from "../engine.ts";
import type { Page } from "../pages.ts";
import type { TrajectoryStores, TurnIndex } from "../span-store.ts";
import type { Tables } from "../tables.ts";
import { summaryOf, TURN_SEARCH } from "./turn-rows.ts";

/** SQL over a row of `turns`, which ClickHouse runs too, or words that its entry in the text index must hold. */
type Condition = Expression<SqlBool> | string[];
type Values = Required<TurnFilter>;

const ofOneCall = (_: unknown, filter: TurnFilter): Condition => [callWord(filter)];

const CONDITIONS: { [Name in keyof Values]: (value: Values[Name], filter: TurnFilter) => Condition } = {
  // Hidden behind an expression, the agent's index cannot be chosen over a far narrower one.
  agent: (agent, { trace_id, conversation_id, run_id }) =>
    (trace_id ?? conversation_id ?? run_id) === undefined ? sql`agent = ${agent}` : sql`agent || '' = ${agent}`,
  trace_id: (id) => sql`trace_key = (select key from traces where trace_id = ${id})`,
  conversation_id: (id) => sql`conversation_id = ${id}`,
  run_id: (id) => sql`run_id = ${id}`,
  user_id: (user_id) => labelWords({ user_id }),
  model: (model) => labelWords({ model }),
  prompt_hash: (prompt_hash) => labelWords({ prompt_hash }),
  environment: (environment) => sql`environment = ${environment}`,
  release_id: (id) => sql`release_id = ${id}`,
  kind: (kind) => sql`kind = ${kind}`,
  rollouts: (only) => (only ? sql`kind = 'rollout'` : sql`kind != 'rollout'`),
  outcome: (outcome) => sql`outcome = ${outcome}`,
  tool: ofOneCall,
  tool_outcome: ofOneCall,
  error_kind: ofOneCall,
  q: queryWords,
  from: (time) => sql`started_at >= ${time.getTime()}`,
  to: (time) => sql`started_at < ${time.getTime()}`,
};

export const conditionsOf = (filter: TurnFilter): Condition[] =>
  (Object.keys(CONDITIONS) as (keyof Values)[]).flatMap((name) =>
    filter[name] === undefined ? [] : [CONDITIONS[name](filter[name] as never, filter)],
  );

export function placeIn(cursor: string): [startedAt: number, id: string] {
  const [, startedAt, id] = /^(\d{1,15})\.([0-9a-f-]{49})$/.exec(cursor) ?? [];
  if (!id) throw new Refusal("invalid", "cursor must be a next_cursor from an earlier page");
  return [Number(startedAt), id];
}

const beyond = (cursor: string, sign: "<" | ">"): Condition =>
  sql`(started_at, id) ${sql.raw(sign)} (${sql.join(placeIn(cursor))})`;

/** `rows` hold one more than the limit if there is a next page. */
export function turnPage(rows: Selectable<Tables["turns"]>[], limit: number): Page<TurnSummary> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(summaryOf), next_cursor: last ? `${last.started_at}.${last.id}` : null };
}

export function turnStore(engine: Engine): TurnIndex {
  if (engine.warehouse) return { list: engine.warehouse.list };
  return {
    async list(filters, { limit, cursor, order }) {
      const [direction, sign] = order === "oldest" ? (["asc", ">"] as const) : (["desc", "<"] as const);
      const conditions = [...[filters].flat().flatMap(conditionsOf), ...(cursor ? [beyond(cursor, sign)] : [])];
      let query = engine.reader.selectFrom("turns").selectAll();
      for (const condition of conditions) if (!Array.isArray(condition)) query = query.where(condition);
      const words = new Set(conditions.filter(Array.isArray).flat());
      if (words.size > 0) query = query.where(engine.textIndex(TURN_SEARCH).hasAll("turns.key", [...words]));

      const rows = await query
        .orderBy("started_at", direction)
        .orderBy("id", direction)
        .limit(limit + 1)
        .execute();
      return turnPage(rows, limit);
    },
  };
}

/** A whole trajectory is never stored: it is derived from its spans on each read. `id` may be a former one. */
export async function findTurn(
  stores: Pick<TrajectoryStores, "traces" | "rules">,
  id: string,
  agent: string | null,
): Promise<DerivedTurn | undefined> {
  const traceId = traceIdOf(id);
  if (!traceId) return undefined;
  const [stored, ruleSet] = await Promise.all([stores.traces.read([traceId]), stores.rules.current()]);
  const deliveries = stored.get(traceId) ?? [];
  return turnNamed(deliveries, deriveWithReleases(ruleSet, deliveries), id, agent);
}
