// The routes of lessons and memories that an agent calls.

import { recallApi } from "../../api/memory.ts";
import { type App, serve } from "../../api/server.ts";
import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { agentFor, type Caller } from "../../model/caller.ts";
import { maskerFor } from "../../model/masks.ts";
import { MAX_MEMORIES_CAP } from "../../model/memory.ts";
import { originOf } from "./lesson.ts";
import { rate } from "./rating.ts";
import { recall, type Served, viewSkill } from "./recall.ts";
import type { MemoryStores } from "./stores.ts";

/** Past this many, a recall waits for its own record, so that a slow disk builds no queue. */
const MAX_UNWRITTEN = 100;

function forAgent<Body extends { agent?: string | null }>(request: {
  caller: Caller;
  body: Body;
}): Body & { agent: string } {
  const agent = agentFor(request.caller, request.body.agent ?? undefined);
  if (agent === undefined) throw new Refusal("invalid", "name the agent, or use a key that is bound to one");
  return { ...request.body, agent };
}

export function recallRoutes(app: App, store: MemoryStores): void {
  const unwritten = new Set<Promise<unknown>>();
  app.addHook("onClose", () => Promise.all(unwritten));

  /** A turn is waiting, so the answer does not wait for a synced commit behind ingest. */
  async function recorded<T>({ answer, record }: Served<T>): Promise<T> {
    const writing = store.recalls
      .add(record)
      .catch((error) => app.log.warn({ err: error }, "could not record a recall"))
      .finally(() => unwritten.delete(writing));
    unwritten.add(writing);
    if (unwritten.size > MAX_UNWRITTEN) await writing;
    return answer;
  }

  serve(app, recallApi, {
    "POST /v1/recall": async (request) => recorded(await recall(store, forAgent(request))),
    "POST /v1/skills/view": async (request) => recorded(await viewSkill(store, forAgent(request))),
    "POST /v1/memories": async (request) => {
      const body = forAgent(request);
      const { agent, user_id, kind, content } = (await maskerFor(store, body.agent))(body);
      const { settings, agents } = await store.memorySettings.scope(agent);
      const cap = settings.max_memories;
      const memory = { ...originOf(body), id: newId("mem"), agent, user_id, kind, content };
      const stored = await store.memories.add(memory, agents, cap);
      if (stored) return stored;
      throw new Refusal("conflict", `a user may have ${cap} memories and this one has no room; forget one first`);
    },
    "POST /v1/memories/list": async (request) => {
      const { agent, user_id } = forAgent(request);
      const { agents } = await store.memorySettings.scope(agent);
      const { items } = await store.memories.list({ agents, user_id }, { limit: MAX_MEMORIES_CAP * agents.length });
      return { items };
    },
    "POST /v1/memories/forget": async (request) => {
      const { agent, user_id, id, all } = forAgent(request);
      if (Boolean(id) === Boolean(all)) throw new Refusal("invalid", "give either id, or all: true");
      const { agents } = await store.memorySettings.scope(agent);
      return { forgotten: await store.memories.remove({ agents, user_id, id: id ?? undefined }) };
    },
    "POST /v1/ratings": async (request) => {
      // The rated turn is found by its recall.
      await Promise.all(unwritten);
      return rate(store, forAgent(request), request.caller.name);
    },
  });
}
