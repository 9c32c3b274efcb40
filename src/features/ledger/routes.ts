import { ledgerApi } from "../../api/ledger.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor, type Caller, requireVisible } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import type { LedgerStores } from "./store.ts";

export function ledgerRoutes(app: App, { store: { ledger } }: Context<LedgerStores>): void {
  const entry = async (caller: Caller, id: string) =>
    requireVisible(await ledger.get(id), caller.agent, "export or training");

  serve(app, ledgerApi, {
    "GET /v1/ledger": ({ caller, query }) => ledger.list({ ...query, agent: agentFor(caller, query.agent) }, query),
    "GET /v1/ledger/:id/sources": async ({ caller, params, query }) =>
      ledger.sources((await entry(caller, params.id)).id, query),
    "POST /v1/ledger/:id/models": async ({ caller, params, body }) => {
      const { id } = await entry(caller, params.id);
      await ledger.link(id, { ...body, agent: agentFor(caller, body.agent) }, caller.name);
      return entry(caller, id);
    },
  });
}
