// The routes of lessons and memories that an agent calls.

import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, type Caller } from "../../model/caller.ts";
import { MEMORY_ROUTES } from "../../model/memory.ts";
import { forget, listMemories, remember } from "./memories.ts";
import { rate } from "./rating.ts";
import { type ForAgent, recall, type Served, viewSkill } from "./recall.ts";
import { ForgetBody, RatingBody, RecallBody, RememberBody, SkillBody, UserBody } from "./requests.ts";

/** Past this many, a recall waits for its own record, so that a slow disk builds no queue. */
const MAX_UNWRITTEN = 100;

function forAgent<Body extends { agent?: string | null }>(request: { caller: Caller; body: Body }): ForAgent<Body> {
  const agent = agentFor(request.caller, request.body.agent ?? undefined);
  if (agent === undefined) throw new Refusal("invalid", "name the agent, or use a key that is bound to one");
  return { ...request.body, agent };
}

export function recallRoutes(app: App, { store }: Context): void {
  const route = <Body>(summary: string, body: Body) =>
    ({ config: { access: "agent" }, schema: { tags: ["memory"], summary, body } }) as const;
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

  app.post(
    MEMORY_ROUTES.recall,
    route("The lessons and memories that bear on a request", RecallBody),
    async (request) => recorded(await recall(store, forAgent(request))),
  );
  app.post(MEMORY_ROUTES.viewSkill, route("One served skill, whole", SkillBody), async (request) =>
    recorded(await viewSkill(store, forAgent(request))),
  );
  app.post(MEMORY_ROUTES.remember, route("Store a memory for one user", RememberBody), async (request, reply) =>
    reply.code(201).send(await remember(store, forAgent(request))),
  );
  app.post(MEMORY_ROUTES.list, route("One user's memories, newest first", UserBody), (request) =>
    listMemories(store, forAgent(request)),
  );
  app.post(MEMORY_ROUTES.forget, route("Forget one of a user's memories, or all", ForgetBody), (request) =>
    forget(store, forAgent(request)),
  );
  app.post(
    MEMORY_ROUTES.rate,
    route("Rate a conversation's last turn; a correction becomes a proposed lesson", RatingBody),
    async (request, reply) => {
      // The rated turn is found by its recall.
      await Promise.all(unwritten);
      return reply.code(201).send(await rate(store, forAgent(request), request.caller.name));
    },
  );
}
