import { cycleApi } from "../../api/cycles.ts";
import { improveFindingApi } from "../../api/improve-finding.ts";
import { loopSettingsApi } from "../../api/loop-settings.ts";
import { type App, serve, whenGone } from "../../api/server.ts";
import { taskDraftApi } from "../../api/tasks.ts";
import { tryTurnApi } from "../../api/try-turn.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import { agentFor } from "../../model/caller.ts";
import { maskerFor } from "../../model/masks.ts";
import type { Context } from "../feature.ts";
import { changesIn } from "./cycles/changes.ts";
import { estimateCycle } from "./cycles/estimate.ts";
import { improveFinding } from "./cycles/on-finding.ts";
import { scheduleOf } from "./cycles/schedule.ts";
import { openCycle, planCycle, requireCycle } from "./cycles/start.ts";
import type { CycleStores } from "./cycles/stores.ts";
import { draftTasks } from "./draft-tasks.ts";
import { rolloutRoutes } from "./rollouts/routes.ts";
import { readLoopSettings, saveLoopSettings } from "./settings.ts";
import { tryTurn } from "./try-turn.ts";

export function loopRoutes(app: App, { store }: Context<CycleStores>): void {
  const { cycles, settings } = store;
  rolloutRoutes(app, store);

  serve(app, loopSettingsApi, {
    "GET /v1/agents/:agent/loop-settings": async ({ caller, params }, reply) =>
      withVersion(reply, await readLoopSettings(settings, agentFor(caller, params.agent))),
    "PUT /v1/agents/:agent/loop-settings": ({ caller, params, body }, reply) =>
      unlessChanged(
        reply,
        () => readLoopSettings(settings, params.agent),
        () => saveLoopSettings(settings, params.agent, body, caller.name),
      ),
  });

  serve(app, taskDraftApi, {
    "POST /v1/agents/:agent/tasks/draft": ({ caller, params, body }) =>
      draftTasks(store, agentFor(caller, params.agent), body?.count),
  });

  serve(app, tryTurnApi, {
    "POST /v1/trajectories/:id/try": ({ caller, params, body }, reply) => {
      const gone = whenGone(reply);
      return tryTurn(store, { id: params.id, agent: caller.agent }, body, gone);
    },
  });

  serve(app, improveFindingApi, {
    "POST /v1/findings/:id/improve": ({ caller, params, body }) =>
      improveFinding(store, agentFor(caller, body.agent), params.id, caller.name),
  });

  serve(app, cycleApi, {
    "GET /v1/agents/:agent/cycle-estimate": async ({ caller, params, query }) => {
      const agent = agentFor(caller, params.agent);
      return estimateCycle(store, agent, await planCycle(store, agent, query));
    },
    "POST /v1/agents/:agent/cycles": async ({ caller, params, body }) => {
      const agent = agentFor(caller, params.agent);
      return openCycle(store, agent, await planCycle(store, agent, body), caller.name);
    },
    "GET /v1/agents/:agent/cycles": async ({ caller, params, query }) => {
      const agent = agentFor(caller, params.agent);
      return {
        items: await cycles.list(agent, query.limit),
        schedule: await scheduleOf(store, agent),
        worker_seen_at: (await store.rollouts.lastWorkerAt(agent))?.toISOString() ?? null,
      };
    },
    "GET /v1/cycles/:id": async ({ caller, params }) => {
      const [cycle, arms] = [await requireCycle(store, params.id, caller.agent), await cycles.arms(params.id)];
      return { ...cycle, arms, changes: arms && changesIn(arms) };
    },
    // Whoever runs the cycle notices when it next renews its lease.
    "POST /v1/cycles/:id/cancel": async ({ caller, params }) => {
      const { id } = await requireCycle(store, params.id, caller.agent);
      await cycles.end(id, {
        status: "cancelled",
        note: `Cancelled by ${caller.name}.`,
        release_id: null,
        result: null,
      });
      return requireCycle(store, id);
    },
    "GET /v1/agents/:agent/loop-storage/:key": async ({ caller, params }) => ({
      value: await cycles.storage("client", agentFor(caller, params.agent)).get(params.key),
    }),
    "PUT /v1/agents/:agent/loop-storage/:key": async ({ caller, params, body }) => {
      const agent = agentFor(caller, params.agent);
      const masked = await maskerFor(store, agent);
      await cycles.storage("client", agent).set(params.key, masked(body.value));
      return {};
    },
  });
}
