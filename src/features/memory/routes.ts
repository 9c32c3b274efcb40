// The routes of memories, recalls and their reports that an operator calls.
import { type MemorySettings, memoryApi } from "../../api/memory.ts";
import { type App, serve } from "../../api/server.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, requireVisible } from "../../model/caller.ts";
import { judgeReport } from "./judge-report.ts";
import { liftReport } from "./lift.ts";
import type { MemoryStores } from "./stores.ts";

export function memoryRoutes(app: App, store: MemoryStores): void {
  const { memories, recalls, memorySettings } = store;
  const settingsOf = async (agent: string): Promise<MemorySettings> => (await memorySettings.scope(agent)).settings;
  serve(app, memoryApi, {
    "GET /v1/agents/:agent/memories": ({ caller, params, query }) =>
      memories.list({ ...query, agents: [agentFor(caller, params.agent)] }, query),
    "GET /v1/agents/:agent/memories/users": async ({ caller, params, query }) => ({
      items: await memories.users(agentFor(caller, params.agent), query.limit),
    }),
    "POST /v1/agents/:agent/memories/erase": async ({ caller, params, body: { id, user_id, all } }) => {
      const agent = agentFor(caller, params.agent);
      if ([id, user_id, all].filter(Boolean).length !== 1)
        throw new Refusal("invalid", "name exactly one of a memory's id, a user, or all");
      // What one agent of a namespace is told of a user, all of them recall.
      const agents = user_id ? (await memorySettings.scope(agent)).agents : [agent];
      // The audit log can never be erased, so it is not told whose memories these were.
      const audit = { actor: caller.name, action: "memory.erase", agent } as const;
      return { erased: await memories.erase({ agents, id, user_id }, audit) };
    },
    "GET /v1/agents/:agent/recalls": ({ caller, params, query }) =>
      recalls.list({ ...query, agent: agentFor(caller, params.agent) }, query),
    "GET /v1/recalls/:id": async ({ caller, params }) =>
      requireVisible((await recalls.list(params, { limit: 1 })).items[0], caller.agent, "recall"),
    "GET /v1/agents/:agent/lift": ({ caller, params, query }) =>
      liftReport(store, agentFor(caller, params.agent), query.days),
    "GET /v1/agents/:agent/judge-report": ({ caller, params }) => judgeReport(store, agentFor(caller, params.agent)),
    "GET /v1/agents/:agent/memory-settings": async ({ caller, params }, reply) =>
      withVersion(reply, await settingsOf(agentFor(caller, params.agent))),
    "PUT /v1/agents/:agent/memory-settings": async ({ caller, params: { agent }, body }, reply) => {
      const save = (): Promise<void> => memorySettings.save(agent, body, caller.name);
      await unlessChanged(reply, () => settingsOf(agent), save);
      return body;
    },
  });
}
