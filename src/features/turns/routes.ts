import { Readable } from "node:stream";
import { countCalls } from "../../analysis/call-summary.ts";
import { visibleSpans } from "../../analysis/derive.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import { pageOfTurn } from "../../analysis/turn-page.ts";
import type { Rewarded } from "../../api/feedback.ts";
import { type App, serve } from "../../api/server.ts";
import { type TurnListItem, turnApi } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor } from "../../model/caller.ts";
import { jsonParts } from "../../otlp/json.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";
import type { Context } from "../feature.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";

export type TurnNeeds = TrajectoryStores & FeedbackStores;

const noSuchTurn = (): Refusal => new Refusal("not_found", "there is no such trajectory");

/** A list leaves out the feedback itself, which can be as long as the turn. */
function listItemOf({ calls, feedback, ...turn }: Rewarded<TurnSummary>): TurnListItem {
  return { ...turn, tool_outcomes: countCalls(calls) };
}

export function turnRoutes(app: App, { store }: Context<TurnNeeds>): void {
  serve(app, turnApi, {
    "GET /v1/trajectories": async ({ query: { limit, cursor, order, ...query }, caller }) => {
      const filter = { ...query, agent: agentFor(caller, query.agent) };
      // Counted first, so that 0 is true of the answer.
      const search_behind = query.q
        ? await store.traces.countUnsearched((await store.rules.current()).generation)
        : undefined;
      const { items, next_cursor } = await store.turns.list(filter, { limit, cursor, order });
      return { items: (await withRewards(store, items)).map(listItemOf), next_cursor, search_behind };
    },
    "GET /v1/trajectories/:id": async ({ params, caller }) => {
      const found = await findTurn(store, params.id, caller.agent);
      const [turn] = found ? await withRewards(store, [found.trajectory]) : [];
      if (!turn) throw noSuchTurn();
      return turn;
    },
    "GET /v1/trajectories/:id/steps": async ({ params, query, caller }) => {
      const found = await findTurn(store, params.id, caller.agent);
      if (!found) throw noSuchTurn();
      const page = pageOfTurn(found.trajectory, query);
      const [turn = null] = page.turn ? await withRewards(store, [page.turn]) : [];
      return { ...page, turn };
    },
    "GET /v1/traces/:trace_id": async ({ params: { trace_id }, caller }, reply) => {
      const spans = visibleSpans((await store.traces.read([trace_id])).get(trace_id) ?? [], caller.agent);
      if (spans.length === 0) throw new Refusal("not_found", "no span of this trace is stored");
      return reply.type("application/json; charset=utf-8").send(Readable.from(jsonParts(spans), { objectMode: false }));
    },
  });
}
