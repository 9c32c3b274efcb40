import { z } from "zod";
import { AgentParams, IdParams, Limit, query } from "../../../api/parameters.ts";
import { unlessChanged, withVersion } from "../../../api/versions.ts";
import type { App, Context } from "../../../app/context.ts";
import { agentFor } from "../../../model/caller.ts";
import { Label } from "../../../model/fields.ts";
import { maskerFor } from "../../../model/masks.ts";
import { scheduleOf } from "./schedule.ts";
import { LoopSettings, readLoopSettings, saveLoopSettings } from "./settings.ts";
import { cancelCycle, openCycle, planCycle, requireCycle } from "./start.ts";

const Start = z.strictObject({
  candidate: Label.optional().describe("A release to measure, instead of searching for a prompt"),
});
const StorageParams = AgentParams.extend({ key: Label });

export function cycleRoutes(app: App, { store }: Context): void {
  const tags = ["loop"];
  const [read, manage] = [{ access: "read" }, { access: "manage" }] as const;
  const ofAgent = { tags, params: AgentParams };
  const ofCycle = { tags, params: IdParams };

  app.get(
    "/v1/agents/:agent/loop-settings",
    { config: read, schema: { ...ofAgent, summary: "How an agent's cycles run" } },
    async ({ caller, params }, reply) =>
      withVersion(reply, await readLoopSettings(store.settings, agentFor(caller, params.agent))),
  );

  const setting = { ...ofAgent, summary: "Replace those settings", body: LoopSettings };
  app.put(
    "/v1/agents/:agent/loop-settings",
    { config: { access: "operator" }, schema: setting },
    ({ caller, params, body }, reply) =>
      unlessChanged(
        reply,
        () => readLoopSettings(store.settings, params.agent),
        () => saveLoopSettings(store.settings, params.agent, body, caller.name),
      ),
  );

  const starting = {
    ...ofAgent,
    summary: "Start a cycle on the agent's tasks, or return the one that is open",
    body: Start,
  };
  app.post(
    "/v1/agents/:agent/cycles",
    { config: manage, schema: starting },
    async ({ caller, params, body }, reply) => {
      const agent = agentFor(caller, params.agent);
      return reply
        .code(202)
        .send(await openCycle(store, agent, await planCycle(store, agent, body.candidate), caller.name));
    },
  );

  const listing = {
    ...ofAgent,
    summary: "Cycles, newest first, and the schedule",
    querystring: query({ limit: Limit }),
  };
  app.get(
    "/v1/agents/:agent/cycles",
    { config: read, schema: listing },
    async ({ caller, params, query: { limit } }) => {
      const agent = agentFor(caller, params.agent);
      return { items: await store.cycles.list(agent, limit), schedule: await scheduleOf(store, agent) };
    },
  );

  app.get(
    "/v1/cycles/:id",
    { config: read, schema: { ...ofCycle, summary: "One cycle, with both arms' runs on the holdout" } },
    async ({ caller, params }) => ({
      ...(await requireCycle(store, params.id, caller.agent)),
      arms: await store.cycles.arms(params.id),
    }),
  );

  app.post(
    "/v1/cycles/:id/cancel",
    { config: manage, schema: { ...ofCycle, summary: "Stop a cycle and its rollouts" } },
    async ({ caller, params }) => cancelCycle(store, await requireCycle(store, params.id, caller.agent), caller.name),
  );

  const storage = {
    tags,
    params: StorageParams,
    description: "For `serviceStorage` of spanwheel/loop. The service's own cycles never read it.",
  };
  app.get(
    "/v1/agents/:agent/loop-storage/:key",
    { config: manage, schema: { ...storage, summary: "A stored value, if any" } },
    async ({ caller, params }) => ({
      value: await store.cycles.storage("client", agentFor(caller, params.agent)).get(params.key),
    }),
  );

  const storing = {
    ...storage,
    summary: "Store a value",
    body: z.strictObject({ value: z.unknown().refine((value) => value !== undefined) }),
  };
  app.put(
    "/v1/agents/:agent/loop-storage/:key",
    { config: manage, schema: storing },
    async ({ caller, params, body }) => {
      const agent = agentFor(caller, params.agent);
      const masked = await maskerFor(store, agent);
      await store.cycles.storage("client", agent).set(params.key, masked(body.value));
      return {};
    },
  );
}
