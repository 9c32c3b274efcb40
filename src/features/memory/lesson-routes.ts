import { lessonApi } from "../../api/lessons.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor } from "../../model/caller.ts";
import { requireRelease } from "../releases/index.ts";
import { differenceOf } from "./release-lessons.ts";
import { addLesson, changeLesson, lessonsToRetire, viewLesson, viewsOf } from "./review.ts";
import type { MemoryStores } from "./stores.ts";

export function lessonRoutes(app: App, store: MemoryStores): void {
  const { lessons } = store;
  serve(app, lessonApi, {
    "GET /v1/agents/:agent/lessons": async ({ caller, params, query }) => {
      const agent = agentFor(caller, params.agent);
      const { items, next_cursor } = await lessons.list({ ...query, agent }, query);
      return { items: await viewsOf(lessons, items), next_cursor, totals: await lessons.totals(agent) };
    },
    "GET /v1/agents/:agent/lessons/harmful": async ({ caller, params }) => ({
      items: await lessonsToRetire(lessons, agentFor(caller, params.agent)),
    }),
    "GET /v1/agents/:agent/lessons/changes": async ({ caller, params, query }) => {
      const agent = agentFor(caller, params.agent);
      const digestOf = async (id: string | undefined): Promise<string | null> =>
        id === undefined ? null : (await requireRelease(store.releases, id, agent)).lessons_digest;
      return differenceOf(lessons, await digestOf(query.from), await digestOf(query.to));
    },
    "POST /v1/agents/:agent/lessons": async ({ caller, params, body }, reply) => {
      const { lesson, isNew } = await addLesson(store, agentFor(caller, params.agent), body, caller.name);
      if (!isNew) reply.code(200);
      return viewLesson(store, lesson.id);
    },
    "GET /v1/lessons/:id": ({ caller, params }) => viewLesson(store, params.id, caller.agent),
    "POST /v1/lessons/:id/dismiss": ({ caller, params }) =>
      changeLesson(store, "dismiss", params.id, caller).then(() => viewLesson(store, params.id)),
    "POST /v1/lessons/:id/restore": ({ caller, params }) =>
      changeLesson(store, "restore", params.id, caller).then(() => viewLesson(store, params.id)),
    "DELETE /v1/lessons/:id": ({ caller, params }) => changeLesson(store, "remove", params.id, caller),
  });
}
