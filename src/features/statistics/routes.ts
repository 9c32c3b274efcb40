import { type App, serve } from "../../api/server.ts";
import { BreakdownItem, MEASURES, sliceApi } from "../../api/slices.ts";
import { statisticsApi } from "../../api/statistics.ts";
import { maySee } from "../../model/caller.ts";
import { groupFilter } from "../../model/group-filter.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { nextCursor, pagingOf, sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import type { FeedbackStores } from "../feedback/index.ts";
import { filterFor } from "../turns/index.ts";
import { attributeKeys, breakdown, compare } from "./breakdown.ts";
import { overview } from "./overview.ts";
import { toolStatistics, withExamples } from "./tools.ts";

export interface StatisticsNeeds extends TrajectoryStores, FeedbackStores {
  /** An agent may have a release before its first turn. */
  releases: { agents(): Promise<string[]> };
}

export function statisticsRoutes(app: App, { store }: Context<StatisticsNeeds>): void {
  serve(app, statisticsApi, {
    "GET /v1/stats/tools": async ({ query: { examples, limit, cursor, format, ...query }, caller }, reply) => {
      const [{ filter, search_behind }, paging] = [
        await filterFor(store, caller, query),
        pagingOf({ format, limit, cursor }),
      ];
      const all = await toolStatistics(store.stats, filter);
      if (format === "csv") {
        const items = all.map((tool) => ({ ...tool, p50_ms: tool.latency_ms?.p50, p95_ms: tool.latency_ms?.p95 }));
        return sendCsv(reply, "tools", ["name", "calls", "ok", "failed", "unknown", "p50_ms", "p95_ms"], {
          items,
          total: all.length,
        });
      }
      const tools = all.slice(paging.offset, paging.offset + limit);
      const items = examples ? await withExamples(store.turns, tools, filter) : tools;
      return { items, next_cursor: nextCursor(paging, all.length), search_behind };
    },
    "GET /v1/stats/overview": async ({ query, caller }) => {
      const { filter, search_behind } = await filterFor(store, caller, query);
      return { ...(await overview(store, filter)), search_behind };
    },
    "GET /v1/agents": async ({ caller }) => {
      const agents = new Set((await Promise.all([store.stats.agents(), store.releases.agents()])).flat());
      return { items: [...agents].sort().flatMap((agent) => (maySee(caller.agent, agent) ? { agent } : [])) };
    },
  });

  serve(app, sliceApi, {
    "GET /v1/stats/breakdown": async (
      { query: { by, sort, order, limit, cursor, format, ...query }, caller },
      reply,
    ) => {
      const [{ filter, search_behind }, paging] = [
        await filterFor(store, caller, query),
        pagingOf({ format, limit, cursor }),
      ];
      const found = await breakdown(store, filter, { by, sort, order, ...paging });
      const columns = BreakdownItem.keyof().options.filter((name) => name !== "title" || by === "finding");
      if (format === "csv") return sendCsv(reply, "breakdown", columns, found);
      return { ...found, next_cursor: nextCursor(paging, found.total), search_behind };
    },
    "GET /v1/stats/compare": async ({ query: { by, a = null, b = null, ...query }, caller }) => {
      const { filter, search_behind } = await filterFor(store, caller, query);
      const compared = await compare(store.slices, [
        [filter, groupFilter(by, a)],
        [filter, groupFilter(by, b)],
      ]);
      return { items: MEASURES.map((measure) => ({ measure, ...compared[measure] })), search_behind };
    },
    "GET /v1/stats/attributes": async ({ query, caller }) =>
      attributeKeys(store.turns, (await filterFor(store, caller, query)).filter),
  });
}
