import { type Selectable, sql } from "kysely";
import type { TurnFilter } from "../../api/turns.ts";
import { indexWords } from "../postgres/text-index.ts";
import type { Tables } from "../tables.ts";
import { conditionsOf, placeIn, turnPage } from "../traces/turns.ts";
import type { Warehouse } from "../warehouse.ts";
import type { ClickHouse, Sql } from "./client.ts";
import { IS_OUTDATED } from "./turn-outbox.ts";

/** The columns have the names that they have in `turns`, so its conditions serve here too. A marker has no kind. */
export function matching(filters: TurnFilter[]): Sql {
  const conditions = filters.flatMap(({ trace_id, ...filter }) => [
    ...conditionsOf(filter),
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
    const rows = await clickhouse.rows<Selectable<Tables["turns"]>>(sql`
      select id, started_at, agent, kind, outcome, environment, conversation_id, run_id, user_id, release_id, detail
      from spanwheel_turns where ${matching([filters].flat())} and not ${IS_OUTDATED} ${cursor ? beyond(cursor, sign) : sql``}
      order by started_at ${direction}, id ${direction} limit ${limit + 1}`);
    return turnPage(rows, limit);
  };
