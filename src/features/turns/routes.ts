import { Readable } from "node:stream";
import { visibleSpans } from "../../analysis/derive.ts";
import { type App, serve } from "../../api/server.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { TurnListItem, turnApi, Usage } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { jsonParts } from "../../otlp/json.ts";
import type { TurnPage } from "../../storage/warehouse.ts";
import { sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import { filterFor } from "./filter.ts";
import { listTurns, readSteps, readTurn, type TurnNeeds } from "./read.ts";

const JSON_TYPE = "application/json; charset=utf-8";
const CSV_PAGE = 500;

function found<T>(turn: T | undefined): T {
  if (!turn) throw new Refusal("not_found", "there is no such trajectory");
  return turn;
}

const CSV_COLUMNS = [
  ...TurnListItem.omit({ tool_outcomes: true, usage: true, derivation_error: true }).keyof().options,
  ...Usage.keyof().options,
  ...(["tool_calls", "failed_tool_calls"] as const),
];

type CsvRow = Partial<Record<(typeof CSV_COLUMNS)[number], unknown>>;

function csvRowOf({ usage, tool_outcomes: { ok, failed, unknown }, findings, ...turn }: TurnListItem): CsvRow {
  const titles = findings.map(({ title }) => title).join(" | ");
  return { ...turn, ...usage, findings: titles, tool_calls: ok + failed + unknown, failed_tool_calls: failed };
}

export function turnRoutes(app: App, { store }: Context<TurnNeeds>): void {
  async function* rowsOf(filter: TurnFilter, order: TurnPage["order"]): AsyncGenerator<CsvRow> {
    let cursor: string | undefined;
    do {
      const page = await listTurns(store, filter, { limit: CSV_PAGE, cursor, order });
      yield* page.items.map(csvRowOf);
      cursor = page.next_cursor ?? undefined;
    } while (cursor);
  }

  serve(app, turnApi, {
    "GET /v1/trajectories": async ({ query: { limit, cursor, order, format, ...query }, caller }, reply) => {
      const { filter, search_behind } = await filterFor(store, caller, query);
      const counting = store.stats.count(filter);
      if (format === "csv")
        return sendCsv(reply, "turns", CSV_COLUMNS, { items: rowsOf(filter, order), total: await counting });
      const [page, total] = await Promise.all([listTurns(store, filter, { limit, cursor, order }), counting]);
      return { ...page, total, search_behind };
    },
    "GET /v1/trajectories/:id": async ({ params, caller }, reply) => {
      const turn = found(await readTurn(store, params.id, caller.agent));
      return reply.type(JSON_TYPE).send(turn);
    },
    "GET /v1/trajectories/:id/steps": async ({ params, query, caller }) =>
      found(await readSteps(store, params.id, caller.agent, query)),
    "GET /v1/traces/:trace_id": async ({ params: { trace_id }, caller }, reply) => {
      const spans = visibleSpans((await store.traces.read([trace_id])).get(trace_id) ?? [], caller.agent);
      if (spans.length === 0) throw new Refusal("not_found", "no span of this trace is stored");
      return reply.type(JSON_TYPE).send(Readable.from(jsonParts(spans), { objectMode: false }));
    },
  });
}
