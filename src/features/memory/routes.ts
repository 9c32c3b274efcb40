// The routes of memories, recalls and their reports that an operator calls.
import { z } from "zod";
import { AgentParams, IdParams, KeyCursor, Limit, query } from "../../api/parameters.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { MEMORY_KINDS } from "../../model/memory.ts";
import { judgeReport } from "./judge-report.ts";
import { lessonRoutes } from "./lesson-routes.ts";
import { DEFAULT_LIFT_DAYS, liftReport } from "./lift.ts";
import { eraseMemories } from "./memories.ts";
import { recallRoutes } from "./recall-routes.ts";
import { Id } from "./requests.ts";
import { MemorySettings } from "./settings.ts";

const page = { limit: Limit, cursor: KeyCursor };
const MemoryQuery = query({ user_id: Label.optional(), kind: z.enum(MEMORY_KINDS).optional(), ...page });
const RecallQuery = query({ conversation_id: Label.optional(), trajectory_id: Label.optional(), ...page });
const LiftQuery = query({ days: z.coerce.number().int().min(1).max(3650).default(DEFAULT_LIFT_DAYS) });
const Erasure = z.strictObject({ id: Id.optional(), user_id: Id.optional(), all: z.boolean().optional() });

export function memoryRoutes(app: App, context: Context): void {
  recallRoutes(app, context);
  lessonRoutes(app, context);
  const { store } = context;
  const tags = ["memory"];
  const [read, manage] = [{ access: "read" }, { access: "manage" }] as const;
  const ofAgent = { tags, params: AgentParams };

  const listing = { ...ofAgent, summary: "The memories that an agent stored, newest first", querystring: MemoryQuery };
  app.get("/v1/agents/:agent/memories", { config: manage, schema: listing }, ({ caller, params, query }) =>
    store.memories.list({ agents: [agentFor(caller, params.agent)], user_id: query.user_id, kind: query.kind }, query),
  );

  const users = { ...ofAgent, summary: "Users with memories, most first", querystring: query({ limit: Limit }) };
  app.get("/v1/agents/:agent/memories/users", { config: manage, schema: users }, async ({ caller, params, query }) => ({
    items: await store.memories.users(agentFor(caller, params.agent), query.limit),
  }));

  const erasing = { ...ofAgent, summary: "Erase one memory, one user's, or all", body: Erasure };
  app.post("/v1/agents/:agent/memories/erase", { config: manage, schema: erasing }, ({ caller, params, body }) =>
    eraseMemories(store, agentFor(caller, params.agent), body, caller.name),
  );

  const recalls = { ...ofAgent, summary: "What turns were told, newest first", querystring: RecallQuery };
  app.get("/v1/agents/:agent/recalls", { config: read, schema: recalls }, ({ caller, params, query }) =>
    store.recalls.list({ ...query, agent: agentFor(caller, params.agent) }, query),
  );

  const showing = { tags, params: IdParams, summary: "One recall, with its turn's outcome" };
  app.get("/v1/recalls/:id", { config: read, schema: showing }, async ({ caller, params }) => {
    const [found] = (await store.recalls.list({ id: params.id, agent: caller.agent ?? undefined }, { limit: 1 })).items;
    if (!found) throw new Refusal("not_found", "there is no such recall");
    return found;
  });

  const lift = { ...ofAgent, summary: "How conversations did against the holdout", querystring: LiftQuery };
  app.get("/v1/agents/:agent/lift", { config: read, schema: lift }, ({ caller, params, query }) =>
    liftReport(store, agentFor(caller, params.agent), query.days),
  );

  const judges = { ...ofAgent, summary: "How well each judge dimension predicts real feedback" };
  app.get("/v1/agents/:agent/judge-report", { config: read, schema: judges }, ({ caller, params }) =>
    judgeReport(store, agentFor(caller, params.agent)),
  );

  const settings = "/v1/agents/:agent/memory-settings";
  const settingsOf = async (agent: string): Promise<MemorySettings> =>
    (await store.memorySettings.scope(agent)).settings;
  app.get(
    settings,
    { config: read, schema: { ...ofAgent, summary: "How an agent recalls and learns" } },
    async ({ caller, params }, reply) => withVersion(reply, await settingsOf(agentFor(caller, params.agent))),
  );
  const setting = {
    ...ofAgent,
    summary: "Replace those settings; what is left out takes its default",
    body: MemorySettings,
  };
  app.put(settings, { config: { access: "operator" }, schema: setting }, async ({ caller, params, body }, reply) => {
    await unlessChanged(
      reply,
      () => settingsOf(params.agent),
      () => store.memorySettings.save(params.agent, body, caller.name),
    );
    return body;
  });
}
