import { replayApi } from "../../api/replay.ts";
import { type App, serve } from "../../api/server.ts";
import { sendSlowly } from "../../api/slow-answer.ts";
import { agentFor } from "../../model/caller.ts";
import { addRuns, replay } from "./replay.ts";
import type { MemoryStores } from "./stores.ts";

export function replayRoutes(app: App, store: MemoryStores): void {
  const running = new Map<AbortController, Promise<unknown>>();
  // Rollouts that stayed queued would be run by a worker later, tools and all.
  app.addHook("preClose", async () => {
    for (const stop of running.keys()) stop.abort();
    await Promise.allSettled(running.values());
  });

  serve(app, replayApi, {
    "POST /v1/agents/:agent/replay": async ({ caller, params, body }, reply) => {
      const replayed = await replay(store, agentFor(caller, params.agent), body);
      if (!body.run) return replayed;
      return sendSlowly(reply, (stop) => {
        const runs = addRuns(store, replayed, stop.signal).finally(() => running.delete(stop));
        running.set(stop, runs);
        return runs.then(() => replayed);
      });
    },
  });
}
