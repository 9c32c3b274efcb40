import { Finding, findingApi } from "../../api/findings.ts";
import { type App, serve } from "../../api/server.ts";
import { nextCursor, pagingOf, sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import { filterFor } from "../turns/index.ts";
import { type FindingStores, listFindings, showFinding } from "./list.ts";

const COLUMNS = Finding.omit({ trend: true }).keyof().options;

export function findingRoutes(app: App, { store }: Context<FindingStores>): void {
  serve(app, findingApi, {
    "GET /v1/findings": async ({ caller, query: { format, limit, cursor, ...query } }, reply) => {
      const [{ filter, search_behind }, paging] = [
        await filterFor(store, caller, query),
        pagingOf({ format, limit, cursor }),
      ];
      const found = await listFindings(store, filter, paging);
      if (format === "csv") return sendCsv(reply, "findings", COLUMNS, found);
      return { ...found, next_cursor: nextCursor(paging, found.total), search_behind };
    },
    "GET /v1/findings/:id": async ({ caller, params, query }) =>
      showFinding(store, params.id, (await filterFor(store, caller, query)).filter),
  });
}
