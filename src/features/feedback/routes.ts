import { feedbackApi } from "../../api/feedback.ts";
import { type App, serve } from "../../api/server.ts";
import { agentFor, requireRole, requireVisible } from "../../model/caller.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import { giveFeedback } from "./give.ts";
import type { FeedbackStores } from "./store.ts";

export function feedbackRoutes(app: App, { store }: Context<FeedbackStores & TrajectoryStores>): void {
  serve(app, feedbackApi, {
    "POST /v1/feedback": async ({ caller, body }, reply) => {
      // The other sources outrank every person's rating.
      if (caller.type === "operator" && body.source !== "user") requireRole(caller.role, "admin");
      const agent = agentFor(caller, body.agent ?? undefined);
      const { feedback, isNew } = await giveFeedback(store, { ...body, agent }, caller.name);
      if (!isNew) reply.code(200);
      return feedback;
    },
    "GET /v1/feedback": ({ caller, query }) =>
      store.feedback.list({ agent: agentFor(caller, query.agent), source: query.source }, query),
    "DELETE /v1/feedback/:id": async ({ caller, params }) => {
      const feedback = requireVisible(await store.feedback.get(params.id), caller.agent, "feedback");
      await store.feedback.remove(feedback.id);
    },
  });
}
