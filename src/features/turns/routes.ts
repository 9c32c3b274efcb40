import { Readable } from "node:stream";
import { countCalls } from "../../analysis/call-summary.ts";
import { visibleSpans } from "../../analysis/derive.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Rewarded } from "../../api/feedback.ts";
import { type App, serve } from "../../api/server.ts";
import { type TurnListItem, turnApi } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, type Caller } from "../../model/caller.ts";
import { traceIdOf } from "../../model/turn-id.ts";
import { jsonParts } from "../../otlp/json.ts";
import type { Sought } from "../../pipeline/indexing/last-turn.ts";
import { run } from "../../pipeline/indexing/threads.ts";
import type { Packed } from "../../storage/packed.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import { type FeedbackStores, withRewards } from "../feedback/index.ts";
import { searchBehind } from "./search-behind.ts";

export type TurnNeeds = TrajectoryStores & FeedbackStores;

const JSON_TYPE = "application/json; charset=utf-8";

const noSuchTurn = (): Refusal => new Refusal("not_found", "there is no such trajectory");

/** A list leaves out the feedback itself, which can be as long as the turn. */
function listItemOf({ calls, feedback, ...turn }: Rewarded<TurnSummary>): TurnListItem {
  return { ...turn, tool_outcomes: countCalls(calls) };
}

export function turnRoutes(app: App, { store }: Context<TurnNeeds>): void {
  /** A second try is for a trace that was rewritten while it was read, or a thread that died of another's task. */
  function read<T>(id: string, { agent }: Caller, task: (packed: Packed, sought: Sought) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => task(...(await seek(id, agent)));
    return attempt().catch((error) => (error instanceof Refusal ? Promise.reject(error) : attempt()));
  }

  async function seek(id: string, agent: string | null): Promise<[Packed, Sought]> {
    const traceId = traceIdOf(id);
    if (!traceId) throw noSuchTurn();
    const [packed, { rules, activations }] = await Promise.all([
      store.traces.readPacked([{ traceId }]),
      store.rules.current(),
    ]);
    return [packed, { judging: { rules, activations }, id, agent }];
  }

  serve(app, turnApi, {
    "GET /v1/trajectories": async ({ query: { limit, cursor, order, ...query }, caller }) => {
      const filter = { ...query, agent: agentFor(caller, query.agent) };
      const search_behind = await searchBehind(store, query.q, caller);
      const { items, next_cursor } = await store.turns.list(filter, { limit, cursor, order });
      return { items: (await withRewards(store, items)).map(listItemOf), next_cursor, search_behind };
    },
    "GET /v1/trajectories/:id": async ({ params, caller }, reply) => {
      const found = await read(params.id, caller, (...input) => run("turn", ...input));
      if (!found) throw noSuchTurn();
      const [head] = await withRewards(store, [found.head]);
      const opening = Buffer.from(`${JSON.stringify(head).slice(0, -1)},`);
      return reply.type(JSON_TYPE).send(Buffer.concat([opening, found.calls.subarray(1)]));
    },
    "GET /v1/trajectories/:id/steps": async ({ params, query, caller }) => {
      const page = await read(params.id, caller, (...input) => run("steps", ...input, query));
      if (!page) throw noSuchTurn();
      const [turn = null] = page.turn ? await withRewards(store, [page.turn]) : [];
      return { ...page, turn };
    },
    "GET /v1/traces/:trace_id": async ({ params: { trace_id }, caller }, reply) => {
      const spans = visibleSpans((await store.traces.read([trace_id])).get(trace_id) ?? [], caller.agent);
      if (spans.length === 0) throw new Refusal("not_found", "no span of this trace is stored");
      return reply.type(JSON_TYPE).send(Readable.from(jsonParts(spans), { objectMode: false }));
    },
  });
}
