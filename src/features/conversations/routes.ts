import { Conversation, conversationApi } from "../../api/conversations.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor } from "../../model/caller.ts";
import { nextCursor, pagingOf, sendCsv } from "../csv.ts";
import type { Context } from "../feature.ts";
import { filterFor, type TurnNeeds } from "../turns/index.ts";
import { listConversations, readChat } from "./conversations.ts";

export function conversationRoutes(app: App, { store }: Context<TurnNeeds>): void {
  serve(app, conversationApi, {
    "GET /v1/conversations": async ({ caller, query: { format, limit, cursor, sort, order, ...query } }, reply) => {
      const [{ filter, search_behind }, paging] = [
        await filterFor(store, caller, query),
        pagingOf({ format, limit, cursor }),
      ];
      const request = { ...paging, order, sort: sort === "reward" ? "mean_reward" : sort } as const;
      const found = await listConversations(store.slices, filter, request);
      if (format === "csv") return sendCsv(reply, "conversations", Conversation.keyof().options, found);
      return { ...found, next_cursor: nextCursor(paging, found.total), search_behind };
    },
    "GET /v1/conversations/:id": ({ caller, params, query: { agent, ...page } }) =>
      readChat(store, { agent: agentFor(caller, agent), conversation_id: params.id }, page),
  });
}
