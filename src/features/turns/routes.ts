import { z } from "zod";
import { IdParams, Limit, query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { TURN_KINDS } from "../../model/attributes.ts";
import { agentFor } from "../../model/caller.ts";
import { Label, Time, TraceId } from "../../model/fields.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { encodeJson } from "../../otlp/json.ts";
import { findRewardedTurn, listRewardedTurns } from "../feedback/index.ts";
import { traceSpans } from "./queries.ts";

const ListQuery = query({
  trace_id: TraceId.optional(),
  agent: Label.optional(),
  conversation_id: Label.optional(),
  run_id: Label.optional(),
  user_id: Label.optional(),
  model: Label.optional().describe("The model that gave the turn's last answer"),
  prompt_hash: Label.optional(),
  environment: Label.optional(),
  release_id: Label.optional(),
  kind: z.enum(TURN_KINDS).optional(),
  rollouts: z.stringbool().optional().describe("As in the statistics: false leaves rollouts out, and true all else"),
  outcome: z.enum(OUTCOMES).optional(),
  tool: Label.optional().describe("Turns that called this tool"),
  tool_outcome: z.enum(OUTCOMES).optional().describe("Turns with a tool call that ended so"),
  error_kind: Label.optional().describe("Turns with a tool error of this kind, as the statistics name it"),
  q: z.string().max(1000).optional().describe("Words that must all occur in the turn"),
  from: Time.optional(),
  to: Time.optional(),
  limit: Limit,
  cursor: Label.optional(),
});

export function trajectoryRoutes(app: App, { store }: Context): void {
  const config = { access: "read" } as const;
  const tags = ["trajectories"];

  app.get(
    "/v1/trajectories",
    { config, schema: { tags, summary: "List turns, newest first", querystring: ListQuery } },
    (request) => {
      const { limit, cursor, agent, ...filter } = request.query;
      return listRewardedTurns(store, { ...filter, agent: agentFor(request.caller, agent) }, { limit, cursor });
    },
  );

  app.get(
    "/v1/trajectories/:id",
    { config, schema: { tags, summary: "One turn, whole", params: IdParams } },
    async (request) => {
      const turn = await findRewardedTurn(store, request.params.id, request.caller.agent);
      if (!turn) throw new Refusal("not_found", "there is no such trajectory");
      return turn;
    },
  );

  const params = z.object({ trace_id: TraceId });
  app.get(
    "/v1/traces/:trace_id",
    { config, schema: { tags, summary: "A trace's spans as OTLP/JSON", params } },
    async (request) => {
      const spans = await traceSpans(store, request.params.trace_id, request.caller.agent);
      if (spans.length === 0) throw new Refusal("not_found", "no span of this trace is stored");
      return encodeJson(spans);
    },
  );
}
