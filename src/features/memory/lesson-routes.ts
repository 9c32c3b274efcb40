import { z } from "zod";
import { AgentParams, IdParams, KeyCursor, Limit, query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { agentFor } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { LESSON_KINDS } from "../../model/memory.ts";
import { requireRelease } from "../releases/index.ts";
import { addLesson, curate, LessonInput, lessonsToRetire, listLessons, viewLesson } from "./catalogue.ts";
import { LESSON_STATUSES } from "./lesson.ts";
import { differenceOf } from "./sets.ts";

const ListQuery = query({
  status: z.enum(LESSON_STATUSES).optional(),
  kind: z.enum(LESSON_KINDS).optional(),
  limit: Limit,
  cursor: KeyCursor,
});

const ReleaseId = Label.optional().describe("A release's id; left out for the agent without a release");

export function lessonRoutes(app: App, { store }: Context): void {
  const tags = ["memory"];
  const [read, manage] = [{ access: "read" }, { access: "manage" }] as const;
  const ofAgent = { tags, params: AgentParams };
  const ofLesson = { tags, params: IdParams };

  const listing = { ...ofAgent, summary: "Lessons and skills, newest first", querystring: ListQuery };
  app.get("/v1/agents/:agent/lessons", { config: read, schema: listing }, async ({ caller, params, query }) => {
    const agent = agentFor(caller, params.agent);
    const page = await listLessons(store.lessons, { agent, status: query.status, kind: query.kind }, query);
    return { ...page, totals: await store.lessons.totals(agent) };
  });

  const doubting = { ...ofAgent, summary: "Served lessons whose turns are clearly more often harmful than helpful" };
  app.get("/v1/agents/:agent/lessons/harmful", { config: read, schema: doubting }, async ({ caller, params }) => ({
    items: await lessonsToRetire(store.lessons, agentFor(caller, params.agent)),
  }));

  const comparing = {
    ...ofAgent,
    summary: "The lessons that a move from one release to another adds and removes",
    querystring: query({ from: ReleaseId, to: ReleaseId }),
  };
  app.get(
    "/v1/agents/:agent/lessons/changes",
    { config: read, schema: comparing },
    async ({ caller, params, query }) => {
      const agent = agentFor(caller, params.agent);
      const digestOf = async (id: string | undefined): Promise<string | null> =>
        id === undefined ? null : (await requireRelease(store.releases, id, agent)).lessons_digest;
      return differenceOf(store.lessons, await digestOf(query.from), await digestOf(query.to));
    },
  );

  const adding = { ...ofAgent, summary: "Propose a lesson or skill, or a rewording of one", body: LessonInput };
  app.post("/v1/agents/:agent/lessons", { config: manage, schema: adding }, async ({ caller, params, body }, reply) => {
    const { lesson, isNew } = await addLesson(store, agentFor(caller, params.agent), body, caller.name);
    return reply.code(isNew ? 201 : 200).send(await viewLesson(store, lesson.id));
  });

  const showing = { ...ofLesson, summary: "One lesson, with its evidence" };
  app.get("/v1/lessons/:id", { config: read, schema: showing }, ({ caller, params }) =>
    viewLesson(store, params.id, caller.agent),
  );

  const summaries = { dismiss: "Turn a lesson down, and its repeats with it", restore: "Propose a lesson again" };
  for (const action of ["dismiss", "restore"] as const) {
    const schema = { ...ofLesson, summary: summaries[action] };
    app.post(`/v1/lessons/:id/${action}`, { config: manage, schema }, async ({ caller, params }) => {
      await curate(store, action, params.id, caller);
      return viewLesson(store, params.id);
    });
  }

  const removing = { ...ofLesson, summary: "Erase a lesson that is not being served" };
  app.delete("/v1/lessons/:id", { config: manage, schema: removing }, async ({ caller, params }, reply) => {
    await curate(store, "remove", params.id, caller);
    return reply.code(204).send();
  });
}
