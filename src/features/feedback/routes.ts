import { z } from "zod";
import { IdParams, KeyCursor, Limit, query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { agentFor, requireVisible } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { SOURCES } from "./feedback.ts";
import { FeedbackInput, giveFeedback } from "./give.ts";

const ListQuery = query({
  agent: Label.optional(),
  source: z.enum(SOURCES).optional(),
  limit: Limit,
  cursor: KeyCursor,
});

export function feedbackRoutes(app: App, { store }: Context): void {
  const tags = ["feedback"];

  const giving = {
    tags,
    summary: "Score, comment on or correct a turn, before or after its spans",
    body: FeedbackInput,
  };
  app.post("/v1/feedback", { config: { access: "agent" }, schema: giving }, async ({ caller, body }, reply) => {
    const agent = agentFor(caller, body.agent ?? undefined);
    const { feedback, isNew } = await giveFeedback(store, { ...body, agent }, caller.name);
    return reply.code(isNew ? 201 : 200).send(feedback);
  });

  const listing = { tags, summary: "Feedback, the last received first", querystring: ListQuery };
  app.get("/v1/feedback", { config: { access: "read" }, schema: listing }, ({ caller, query }) =>
    store.feedback.list({ agent: agentFor(caller, query.agent), source: query.source }, query),
  );

  const removing = { tags, summary: "Withdraw feedback", params: IdParams };
  app.delete(
    "/v1/feedback/:id",
    { config: { access: "manage" }, schema: removing },
    async ({ caller, params }, reply) => {
      const feedback = requireVisible(await store.feedback.get(params.id), caller.agent, "feedback");
      await store.feedback.remove([feedback.id]);
      return reply.code(204).send();
    },
  );
}
