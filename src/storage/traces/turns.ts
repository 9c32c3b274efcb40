import { type SqlBool, sql } from "kysely";
import { callWord, labelWords, queryWords } from "../../analysis/search.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Engine } from "../engine.ts";
import type { TurnFilter, TurnIndex } from "../span-store.ts";
import { summaryOf, TURN_SEARCH } from "./turn-rows.ts";

const EXACT_FILTERS = ["conversation_id", "run_id", "environment", "kind", "outcome", "release_id"] as const;

function readCursor(cursor: string): [startedAt: number, id: string] {
  const [, startedAt, id] = /^(\d{1,15})\.([0-9a-f-]{49})$/.exec(cursor) ?? [];
  if (!id) throw new Refusal("invalid", "cursor must be a next_cursor from an earlier page");
  return [Number(startedAt), id];
}

function wordsOf(filter: TurnFilter): string[] {
  const aboutCalls = filter.tool || filter.tool_outcome || filter.error_kind;
  return [...queryWords(filter.q ?? ""), ...labelWords(filter), ...(aboutCalls ? [callWord(filter)] : [])];
}

export function turnStore(engine: Engine): TurnIndex {
  const { reader } = engine;
  return {
    async list(filter, { limit, cursor }) {
      let query = reader.selectFrom("turns").selectAll();
      for (const column of EXACT_FILTERS) {
        const value = filter[column];
        if (value !== undefined) query = query.where(column, "=", value);
      }
      if (filter.trace_id !== undefined) {
        query = query.where(
          "trace_key",
          "=",
          reader.selectFrom("traces").select("key").where("trace_id", "=", filter.trace_id),
        );
      }
      if (filter.agent !== undefined) {
        // Hidden behind an expression, the agent's index cannot be chosen over a far narrower one.
        const isNarrow = filter.trace_id ?? filter.conversation_id ?? filter.run_id;
        query = query.where(isNarrow === undefined ? sql.ref("agent") : sql`agent || ''`, "=", filter.agent);
      }
      if (filter.rollouts !== undefined) query = query.where("kind", filter.rollouts ? "=" : "!=", "rollout");
      if (filter.from) query = query.where("started_at", ">=", filter.from.getTime());
      if (filter.to) query = query.where("started_at", "<", filter.to.getTime());
      if (cursor !== undefined) query = query.where(sql<SqlBool>`(started_at, id) < (${sql.join(readCursor(cursor))})`);
      const words = wordsOf(filter);
      if (words.length > 0) query = query.where(engine.textIndex(TURN_SEARCH).hasAll("turns.key", words));

      const rows = await query
        .orderBy("started_at", "desc")
        .orderBy("id", "desc")
        .limit(limit + 1)
        .execute();
      const last = rows.length > limit ? rows[limit - 1] : undefined;
      return { items: rows.slice(0, limit).map(summaryOf), next_cursor: last ? `${last.started_at}.${last.id}` : null };
    },
  };
}
