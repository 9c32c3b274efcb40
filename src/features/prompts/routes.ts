import { PromptVersion, promptApi } from "../../api/prompts.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor } from "../../model/caller.ts";
import { nextCursor, pagingOf, sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import { filterFor, type TurnNeeds } from "../turns/index.ts";
import { listPrompts, showPrompt } from "./prompts.ts";

export function promptRoutes(app: App, { store }: Context<TurnNeeds>): void {
  serve(app, promptApi, {
    "GET /v1/prompts": async ({ caller, query: { format, limit, cursor, order, ...query } }, reply) => {
      const [{ filter, search_behind }, paging] = [
        await filterFor(store, caller, query),
        pagingOf({ format, limit, cursor }),
      ];
      const found = await listPrompts(store.slices, filter, { ...paging, order });
      if (format === "csv") return sendCsv(reply, "prompts", PromptVersion.keyof().options, found);
      return { ...found, next_cursor: nextCursor(paging, found.total), search_behind };
    },
    "GET /v1/prompts/:prompt_hash": ({ caller, params, query }) =>
      showPrompt(store, params.prompt_hash, { ...query, agent: agentFor(caller, query.agent) }),
  });
}
