import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import { query } from "../../../api/parameters.ts";
import type { App, Context } from "../../../app/context.ts";
import { agentFor, type Caller } from "../../../model/caller.ts";
import { Label, Time } from "../../../model/fields.ts";
import { MAX_HISTORY } from "./history.ts";
import { type Export, FORMAT_NAMES, startExport } from "./index.ts";

const params = z.object({ format: z.enum(FORMAT_NAMES) });
const querystring = query({
  agent: Label.optional(),
  from: Time.optional(),
  to: Time.optional(),
  min_reward: z.coerce.number().min(0).max(1).optional().describe("The least reward of a positive example"),
  rollouts: z.stringbool().optional(),
  history: z.coerce.number().int().min(0).max(MAX_HISTORY).optional().describe("Earlier turns in each prompt"),
});

interface ExportRequest {
  caller: Caller;
  params: z.infer<typeof params>;
  query: z.infer<typeof querystring>;
}

export function exportRoutes(app: App, { store }: Context): void {
  const config = { access: "read" } as const;
  const schema = { tags: ["exports"], params, querystring };

  function start(request: ExportRequest, reply: FastifyReply): Promise<Export> {
    const { agent, min_reward: minReward, ...filters } = request.query;
    // A long run of turns that are left out writes nothing, and so would not notice that the caller has gone.
    const gone = new AbortController();
    reply.raw.once("close", () => gone.abort());
    const options = { ...filters, minReward, agent: agentFor(request.caller, agent), signal: gone.signal };
    return startExport(store, request.params.format, options);
  }

  app.get(
    "/v1/exports/:format",
    { config, schema: { ...schema, summary: "Stream training data as JSON Lines" } },
    async (request, reply) => {
      const { lines } = await start(request, reply);
      return reply
        .type("application/x-ndjson")
        .header("content-disposition", `attachment; filename="${request.params.format}.jsonl"`)
        .send(Readable.from(lines));
    },
  );

  app.get(
    "/v1/exports/:format/manifest",
    { config, schema: { ...schema, summary: "What the same export would hold and leave out" } },
    async (request, reply) => {
      const { lines, manifest } = await start(request, reply);
      await finished(Readable.from(lines).resume());
      return manifest;
    },
  );
}
