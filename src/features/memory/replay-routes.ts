import { PassThrough } from "node:stream";
import { replayApi } from "../../api/replay.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor } from "../../model/caller.ts";
import { addRuns, replay } from "./replay.ts";
import type { MemoryStores } from "./stores.ts";

/** Runs take longer than clients and proxies wait in silence. */
const KEEP_ALIVE_MS = 15_000;

export function replayRoutes(app: App, store: MemoryStores): void {
  const running = new Map<AbortController, Promise<unknown>>();
  // Rollouts that stayed queued would be run by a worker later, tools and all.
  app.addHook("preClose", async () => {
    for (const stop of running.keys()) stop.abort();
    await Promise.all(running.values());
  });

  serve(app, replayApi, {
    "POST /v1/agents/:agent/replay": async ({ caller, params, body }, reply) => {
      const replayed = await replay(store, agentFor(caller, params.agent), body);
      if (!body.run) return replayed;
      const stop = new AbortController();
      const answer = new PassThrough().on("close", () => stop.abort());
      answer.write("\n");
      const keepAlive = setInterval(() => answer.write("\n"), KEEP_ALIVE_MS);
      const runs = addRuns(store, replayed, stop.signal)
        .finally(() => clearInterval(keepAlive))
        .then(() => answer.end(JSON.stringify(replayed)))
        .catch((error) => answer.destroy(error))
        .finally(() => running.delete(stop));
      running.set(stop, runs);
      return reply.type("application/json").send(answer);
    },
  });
}
