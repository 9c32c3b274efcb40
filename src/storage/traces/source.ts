// The turns that match some filters, for queries that are written once and run wherever the turns are counted.

import { type Expression, type RawBuilder, type SqlBool, sql } from "kysely";
import { callWord, labelWords, queryWords } from "../../analysis/search.ts";
import type { Dimension, TurnFilter } from "../../api/turn-filter.ts";
import { LOW_REWARD } from "../../model/findings.ts";
import { type AttributeName, isAttributeName, keyOfAttribute } from "../../model/own-attributes.ts";
import type { Engine } from "../engine.ts";
import type { Sql, Syntax, TurnSource } from "../syntax.ts";
import { TURN_SEARCH } from "./turn-rows.ts";

/** SQL over a row of `turns`, which ClickHouse runs too, or words that its entry in the text index must hold. */
type Condition = Expression<SqlBool> | string[];
type Values = Required<Omit<TurnFilter, AttributeName>>;

const REWARD = sql`case when reward < ${sql.lit(LOW_REWARD)} then 'low' when reward is not null then 'high' end`;

/** A turn has several findings, which `Syntax.eachFinding` tells apart. */
export function columnOf(name: Dimension | "cost_usd", syntax: Syntax): Sql {
  if (isAttributeName(name)) return syntax.attribute(keyOfAttribute(name));
  // Walking the agent's index to group by it is slower than sorting.
  if (name === "agent") return sql`(agent || '')`;
  return name === "reward" ? REWARD : sql.ref(name === "finding" ? "findings" : name);
}

/** Their ids are the only text in that column, and hold no `%`. */
export const hasFinding = (id: string): RawBuilder<SqlBool> =>
  id === "any" ? sql`findings is not null` : sql`findings like ${id.includes(":") ? `%"${id}"%` : `%"${id}%`}`;

const ofOneCall = (_: unknown, filter: TurnFilter): Condition => [callWord(filter)];

const CONDITIONS: { [Name in keyof Values]: (value: Values[Name], filter: TurnFilter, syntax: Syntax) => Condition } = {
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
  finding: hasFinding,
  reward: (level) => sql`${REWARD} = ${level}`,
  missing: (name, _, syntax) => sql`${columnOf(name, syntax)} is null`,
  q: queryWords,
  from: (time) => sql`started_at >= ${time.getTime()}`,
  to: (time) => sql`started_at < ${time.getTime()}`,
};

export const conditionsOf = (filter: TurnFilter, syntax: Syntax): Condition[] =>
  Object.entries(filter).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (isAttributeName(name)) return [sql<SqlBool>`${columnOf(name, syntax)} = ${value}`];
    return [CONDITIONS[name as keyof Values](value as never, filter, syntax)];
  });

/** For the table `turns` of the engine's own database. */
export function whereOf(engine: Engine, filters: TurnFilter[]): RawBuilder<SqlBool> {
  const conditions = filters.flatMap((filter) => conditionsOf(filter, engine.syntax));
  const words = [...new Set(conditions.filter(Array.isArray).flat())];
  const all = conditions.filter((condition) => !Array.isArray(condition));
  if (words.length > 0) all.push(engine.textIndex(TURN_SEARCH).hasAll("turns.key", words));
  return sql`${sql.join([sql`true`, ...all], sql` and `)}`;
}

export const turnSource = (engine: Engine): TurnSource =>
  engine.warehouse?.source ?? {
    ...engine.syntax,
    matching: (filters) => sql`(select * from turns where ${whereOf(engine, filters)}) as turns`,
    rows: async <Row>(query: Sql) => (await query.execute(engine.reader)).rows as Row[],
  };

/** Rollouts would drown the production turns, so they count only when asked for. */
export const countedTurns = (filter: TurnFilter): TurnFilter => ({
  ...filter,
  rollouts: filter.rollouts ?? filter.kind === "rollout",
});
