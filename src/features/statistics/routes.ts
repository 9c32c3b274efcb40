import { type App, serve } from "../../api/server.ts";
import { statisticsApi } from "../../api/statistics.ts";
import { agentFor, maySee } from "../../model/caller.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import { searchBehind } from "../turns/index.ts";
import { overview } from "./overview.ts";
import { toolStatistics, withExamples } from "./tools.ts";

export interface StatisticsNeeds extends TrajectoryStores {
  /** An agent may have a release before its first turn. */
  releases: { agents(): Promise<string[]> };
}

export function statisticsRoutes(app: App, { store }: Context<StatisticsNeeds>): void {
  serve(app, statisticsApi, {
    "GET /v1/stats/tools": async ({ query: { examples, limit, cursor = 0, ...query }, caller }) => {
      const filter = { ...query, agent: agentFor(caller, query.agent) };
      const search_behind = await searchBehind(store, query.q, caller);
      const all = await toolStatistics(store.stats, filter);
      const tools = all.slice(cursor, cursor + limit);
      const next_cursor = cursor + limit < all.length ? String(cursor + limit) : null;
      return { items: examples ? await withExamples(store.turns, tools, filter) : tools, next_cursor, search_behind };
    },
    "GET /v1/stats/overview": async ({ query, caller }) => {
      const search_behind = await searchBehind(store, query.q, caller);
      return { ...(await overview(store, { ...query, agent: agentFor(caller, query.agent) })), search_behind };
    },
    "GET /v1/agents": async ({ caller }) => {
      const agents = new Set((await Promise.all([store.stats.agents(), store.releases.agents()])).flat());
      return { items: [...agents].sort().flatMap((agent) => (maySee(caller.agent, agent) ? { agent } : [])) };
    },
  });
}
