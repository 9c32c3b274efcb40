// Figures for groups of turns. Each query reads every turn that matches, so any filter and any grouping go together.

import { sql } from "kysely";
import type { Moments } from "../../analysis/intervals.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Figures, Measure, Sort } from "../../api/slices.ts";
import type { Dimension, TurnFilter } from "../../api/turn-filter.ts";
import { type Engine, inBatches } from "../engine.ts";
import type { Sql, TurnSource } from "../syntax.ts";
import { columnOf, countedTurns, hasFinding, turnSource } from "./source.ts";
import { summaryOf, turnRows } from "./turn-rows.ts";

export interface GroupRequest {
  by: Dimension;
  sort: Sort | "first_at" | "last_at";
  order: "desc" | "asc";
  limit: number;
  offset: number;
}

/** `example` is the key of a turn, in a group by finding. */
export type Group = Figures & { key: string | null; example?: number };
export type Described = Figures & { key: string; agent: string; user_id: string | null } & Times;
type Times = { first_at: number; last_at: number };

export interface FindingTotals extends Times {
  agent: string;
  id: string;
  turns: number;
  conversations: number;
  wasted_cost_usd: number | null;
  unpriced_turns: number;
}
export type FindingPeriod = Pick<FindingTotals, "agent" | "id" | "turns"> & Record<"start" | "one" | "another", number>;

/** Rollouts are counted only when the filter asks for them. */
export interface SliceStore {
  /** Undefined where no turn matches. */
  totals(filter: TurnFilter): Promise<Omit<Figures, "unknown"> | undefined>;
  groups(filter: TurnFilter, request: GroupRequest): Promise<{ items: Group[]; total: number }>;
  /** The same for each agent apart, with more about each group, and without the turns that have no key. */
  described(filter: TurnFilter, request: GroupRequest): Promise<{ items: Described[]; total: number }>;
  findings(filter: TurnFilter): Promise<FindingTotals[]>;
  /** For each hour or day that has the finding, with the keys of two turns, which may be the same. */
  findingPeriods(filter: TurnFilter, grain: number): Promise<FindingPeriod[]>;
  /** `finding` is the one that `finding_rate` counts. */
  moments(filters: TurnFilter[], finding?: string): Promise<Record<Measure, Moments>>;
  /** By key. One that was derived again meanwhile is left out. */
  examples(keys: number[]): Promise<Map<number, TurnSummary>>;
}

type Columns = Record<string, Sql>;

const listOf = (columns: Columns): Sql =>
  sql.join(Object.entries(columns).map(([name, value]) => sql`${value} as ${sql.id(name)}`));
const countIf = (condition: Sql): Sql => sql`count(*) filter (where ${condition})`;
/** A turn without a conversation is one of its own. */
const CONVERSATION = sql`coalesce(conversation_id, id)`;
const TIMES = { first_at: sql`min(started_at)`, last_at: sql`max(started_at)` };

const figuresIn = ({ percentile }: TurnSource): Record<Exclude<keyof Figures, "unknown">, Sql> => ({
  turns: sql`count(*)`,
  ok: countIf(sql`outcome = 'ok'`),
  failed: countIf(sql`outcome = 'failed'`),
  tool_calls: sql`sum(tool_calls)`,
  failed_tool_calls: sql`sum(failed_calls)`,
  input_tokens: sql`sum(input_tokens)`,
  output_tokens: sql`sum(output_tokens)`,
  cost_usd: sql`sum(cost_usd)`,
  unpriced_turns: sql`count(*) - count(cost_usd)`,
  mean_reward: sql`avg(reward)`,
  p50_ms: percentile("duration_ms", 0.5),
  p95_ms: percentile("duration_ms", 0.95),
  turns_with_findings: sql`count(findings)`,
});

/** What a conversation adds to each measure: a sum, and how many things it is a sum of. */
const partsOf = (finding: string): Record<Measure, [sum: Sql, count: Sql]> => ({
  failure_rate: [countIf(sql`outcome = 'failed'`), sql`count(*)`],
  tool_failure_rate: [sql`sum(failed_calls)`, sql`sum(tool_calls)`],
  finding_rate: [countIf(hasFinding(finding)), sql`count(*)`],
  mean_reward: [sql`sum(reward)`, sql`count(reward)`],
  cost_per_turn: [sql`sum(cost_usd)`, sql`count(cost_usd)`],
  mean_ms: [sql`sum(duration_ms)`, sql`count(*)`],
});

const momentsOf = (y: Sql, n: Sql): Record<keyof Moments, Sql> => ({
  groups: countIf(sql`${n} > 0`),
  n: sql`sum(${n})`,
  y: sql`sum(${y})`,
  nn: sql`sum(1.0 * ${n} * ${n})`,
  yn: sql`sum(1.0 * ${y} * ${n})`,
  yy: sql`sum(1.0 * ${y} * ${y})`,
});

export function sliceStore(engine: Engine): SliceStore {
  const source = turnSource(engine);
  function turnsOf(...filters: TurnFilter[]): Sql {
    const { rollouts } = countedTurns(Object.assign({}, ...filters));
    return source.matching([...filters, { rollouts }]);
  }
  const findingsOf = (filter: TurnFilter): Sql => source.eachFinding(turnsOf(filter, { finding: "any" }));

  async function page<Row extends Group>(
    grouped: Sql,
    request: GroupRequest,
    ties: Sql,
  ): Promise<{ items: Row[]; total: number }> {
    const { sort, order, limit, offset } = request;
    const rows = await source.rows<Row & { total: number }>(sql`
      select *, turns - ok - failed as ${sql.id("unknown")}, count(*) over () as total from (${grouped}) as grouped
      order by ${sql.id(sort)} ${sql.raw(order)} nulls last, ${ties} limit ${sql.lit(limit)} offset ${sql.lit(offset)}`);
    const total = rows[0]?.total ?? (offset > 0 ? (await page(grouped, { ...request, offset: 0 }, ties)).total : 0);
    return { items: rows.map(({ total, ...row }) => row as unknown as Row), total };
  }

  return {
    async totals(filter) {
      const [row] = await source.rows<Figures>(sql`select ${listOf(figuresIn(source))} from ${turnsOf(filter)}`);
      return row?.turns ? row : undefined;
    },

    groups(filter, request) {
      const [key, from] =
        request.by === "finding"
          ? [{ key: sql`finding`, example: sql`max(key)` }, source.eachFinding(turnsOf(filter))]
          : [{ key: columnOf(request.by, source) }, turnsOf(filter)];
      const grouped = sql`select ${listOf({ ...key, ...figuresIn(source) })} from ${from} group by 1`;
      return page(grouped, request, sql`key nulls last`);
    },

    described(filter, request) {
      const key = columnOf(request.by, source);
      const columns = { key, agent: sql`agent`, user_id: sql`max(user_id)`, ...TIMES };
      const grouped = sql`select ${listOf({ ...columns, ...figuresIn(source) })} from ${turnsOf(filter)}
        where ${key} is not null group by 1, 2`;
      return page(grouped, request, sql`key, agent`);
    },

    findings: (filter) =>
      source.rows(sql`select agent, finding as id, count(*) as turns, count(distinct ${CONVERSATION}) as conversations,
        sum(wasted) as wasted_cost_usd, count(*) - count(wasted) as unpriced_turns, ${listOf(TIMES)}
        from ${findingsOf(filter)} group by 1, 2`),

    findingPeriods: (filter, grain) =>
      source.rows(sql`select agent, finding as id, started_at - started_at % ${sql.lit(grain)} as start,
        count(*) as turns, max(key) as one, min(key) as another from ${findingsOf(filter)} group by 1, 2, 3`),

    async moments(filters, finding = "any") {
      const parts = Object.entries(partsOf(finding));
      const inner = parts.flatMap(([name, [y, n]]) => [listOf({ [`${name}_y`]: y, [`${name}_n`]: n })]);
      const outer = parts.flatMap(([name]) =>
        Object.entries(momentsOf(sql.id(`${name}_y`), sql.id(`${name}_n`))).map(
          ([moment, sum]) => sql`${sum} as ${sql.id(`${name} ${moment}`)}`,
        ),
      );
      const [row = {}] = await source.rows<Record<string, number | null>>(sql`select ${sql.join(outer)}
        from (select ${sql.join(inner)} from ${turnsOf(...filters)} group by agent, ${CONVERSATION}) as conversations`);
      const found: Record<string, Record<string, number>> = {};
      for (const [column, sum] of Object.entries(row)) {
        const [name = "", moment = ""] = column.split(" ");
        found[name] = { ...found[name], [moment]: sum ?? 0 };
      }
      return found as Record<Measure, Moments>;
    },

    async examples(keys) {
      const rows = await inBatches([...new Set(keys)], (some) => turnRows(engine.reader).where("key", "in", some));
      return new Map(rows.map((row) => [row.key, summaryOf(row)]));
    },
  };
}
