import { sql } from "kysely";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { indexWords } from "../postgres/text-index.ts";
import type { Sql, Syntax, TurnSource } from "../syntax.ts";
import { conditionsOf } from "../traces/source.ts";
import type { TurnRow } from "../traces/turn-rows.ts";
import { placeIn, turnPage } from "../traces/turns.ts";
import type { Warehouse } from "../warehouse.ts";
import type { ClickHouse } from "./client.ts";
import { IS_OUTDATED } from "./turn-outbox.ts";

const SYNTAX: Syntax = {
  attribute: (key) => sql`nullIf(JSONExtractString(attributes, ${key}), '')`,
  eachFinding: (turns) => sql`(select *, nullIf(found.1, '') as finding, found.2 as wasted from ${turns}
    left array join JSONExtractKeysAndValues(ifNull(findings, ''), 'Nullable(Float64)') as found) as turns`,
  percentile: (column, share) => sql`quantileExactInclusive(${sql.lit(share)})(${sql.ref(column)})`,
};

/** The columns have the names that they have in `turns`, so its conditions serve here too. A marker has no kind. */
export function matching(filters: TurnFilter[]): Sql {
  const conditions = filters.flatMap(({ trace_id, ...filter }) => [
    ...conditionsOf(filter, SYNTAX),
    ...(trace_id === undefined ? [] : [sql`trace_id = ${trace_id}`]),
  ]);
  const words = [...new Set(indexWords(conditions.filter(Array.isArray).flat().join(" ")))].join(" ");
  return sql.join(
    [
      sql`kind != ''`,
      ...conditions.filter((condition) => !Array.isArray(condition)),
      ...(words ? [sql`hasAllTokens(words, ${words})`] : []),
    ],
    sql` and `,
  );
}

function beyond(cursor: string, sign: Sql): Sql {
  const [time, id] = placeIn(cursor);
  // Spelt out, since ClickHouse does not use its order for a comparison of pairs.
  return sql`and started_at ${sign}= ${time} and (started_at != ${time} or id ${sign} ${id})`;
}

export const listIn =
  (clickhouse: ClickHouse): Warehouse["list"] =>
  async (filters, { limit, cursor, order }) => {
    const [direction, sign] = order === "oldest" ? [sql`asc`, sql`>`] : [sql`desc`, sql`<`];
    const rows = await clickhouse.rows<TurnRow>(sql`
      select id, started_at, agent, kind, outcome, environment, conversation_id, run_id, user_id, release_id,
        model, prompt_hash, duration_ms, cost_usd, findings, attributes, detail
      from spanwheel_turns where ${matching([filters].flat())} and not ${IS_OUTDATED} ${cursor ? beyond(cursor, sign) : sql``}
      order by started_at ${direction}, id ${direction} limit ${limit + 1}`);
    return turnPage(rows, limit);
  };

export const sourceIn = (clickhouse: ClickHouse): TurnSource => ({
  ...SYNTAX,
  matching: (filters) =>
    sql`(select * from spanwheel_turns where ${matching(filters)} and not ${IS_OUTDATED}) as turns`,
  // As in the other databases, `sum(cost_usd) as cost_usd` must not hide the column.
  rows: (query) => clickhouse.rows(sql`${query} settings prefer_column_name_to_alias = 1`),
});
