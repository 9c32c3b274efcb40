import { type Expression, type SqlBool, sql } from "kysely";
import { turnNamed } from "../../analysis/aliases.ts";
import { type DerivedTurn, deriveInFull } from "../../analysis/derive.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { Refusal } from "../../lib/errors.ts";
import { traceIdOf } from "../../model/turn-id.ts";
import type { Engine } from "../engine.ts";
import type { Page } from "../pages.ts";
import type { TrajectoryStores, TurnIndex } from "../span-store.ts";
import { whereOf } from "./source.ts";
import { summaryOf, type TurnRow, turnRows, turnsWithIds } from "./turn-rows.ts";

export const cursorAfter = ({ started_at, id }: TurnSummary): string => `${Date.parse(started_at)}.${id}`;

export function placeIn(cursor: string): [startedAt: number, id: string] {
  const [, startedAt, id] = /^(\d{1,15})\.([0-9a-f-]{49})$/.exec(cursor) ?? [];
  if (!id) throw new Refusal("invalid", "cursor must be a next_cursor from an earlier page");
  return [Number(startedAt), id];
}

const beyond = (cursor: string, sign: "<" | ">"): Expression<SqlBool> =>
  sql`(started_at, id) ${sql.raw(sign)} (${sql.join(placeIn(cursor))})`;

/** `rows` hold one more than the limit if there is a next page. */
export function turnPage(rows: TurnRow[], limit: number): Page<TurnSummary> {
  const items = rows.slice(0, limit).map(summaryOf);
  return { items, next_cursor: rows.length > limit ? cursorAfter(items.at(-1) as TurnSummary) : null };
}

export function turnStore(engine: Engine): TurnIndex {
  const get: TurnIndex["get"] = async (id, agent) =>
    (await turnsWithIds(engine.reader, [id])).map(summaryOf).find((turn) => turn.agent === agent);
  if (engine.warehouse) return { get, list: engine.warehouse.list };
  return {
    get,
    async list(filters, { limit, cursor, order }) {
      const [direction, sign] = order === "oldest" ? (["asc", ">"] as const) : (["desc", "<"] as const);
      const rows = await turnRows(engine.reader)
        .where(whereOf(engine, [filters].flat()))
        .$if(cursor !== undefined, (query) => query.where(beyond(cursor ?? "", sign)))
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
  return turnNamed(deliveries, deriveInFull(ruleSet, deliveries), id, agent);
}
