import { type RankerView, rankerApi } from "../../../api/rankers.ts";
import { type App, serve } from "../../../api/server.ts";
import { oneAtATime } from "../../../lib/one-at-a-time.ts";
import { agentFor, type Caller, requireVisible } from "../../../model/caller.ts";
import type { MemoryStores } from "../stores.ts";
import { compare } from "./compare.ts";
import { train } from "./train.ts";

export function rankerRoutes(app: App, store: MemoryStores): void {
  // Each holds an agent's logged turns in memory while it runs.
  const inTurn = oneAtATime();
  const named = async (id: string, caller: Caller): Promise<RankerView> =>
    requireVisible((await store.rankers.view(id)) ?? undefined, caller.agent, "ranker");
  serve(app, rankerApi, {
    "POST /v1/agents/:agent/rankers": ({ caller, params, body }) => {
      const agent = agentFor(caller, params.agent);
      return inTurn(() => train(store, agent, body.hold_back));
    },
    "GET /v1/agents/:agent/rankers": async ({ caller, params }) => ({
      items: await store.rankers.list(agentFor(caller, params.agent)),
    }),
    "GET /v1/rankers/:id": ({ caller, params }) => named(params.id, caller),
    "GET /v1/rankers/:id/comparison": async ({ caller, params }) => {
      const ranker = await named(params.id, caller);
      return inTurn(() => compare(store, ranker));
    },
  });
}
