import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import multipart from "@fastify/multipart";
import type { FastifyReply } from "fastify";
import { datasetApi, type ExportFormat, type ExportQuery, uploadApi } from "../../api/datasets.ts";
import { type App, serve, whenGone } from "../../api/server.ts";
import { agentFor, refuseBound } from "../../model/caller.ts";
import type { Metered } from "../../model/usage.ts";
import { Indexer } from "../../pipeline/index.ts";
import type { Context } from "../feature.ts";
import { type Export, startExport } from "./export/export.ts";
import type { ExportStores } from "./export/samples.ts";
import { receivedPart } from "./import/deliver.ts";
import { importer } from "./import/store-new.ts";
import { importUpload } from "./import/upload.ts";

async function* withManifest({ lines, manifest }: Export): AsyncGenerator<string> {
  yield* lines;
  yield `${JSON.stringify({ manifest })}\n`;
}

export function datasetRoutes(app: App, { store, log }: Context<ExportStores & Metered>): void {
  const storeNew = importer(store, log);

  async function start(format: ExportFormat, query: ExportQuery, reply: FastifyReply, actor?: string): Promise<Export> {
    // A long run of turns that are left out writes nothing, and so would not notice that the caller has gone.
    const gone = whenGone(reply);
    // A stream of lines has no place to say that search is behind.
    if (query.q) await (await Indexer.open(store, log)).deriveUnsearched();
    return startExport(store, format, { ...query, agent: agentFor(reply.request.caller, query.agent) }, gone, actor);
  }

  serve(app, datasetApi, {
    "GET /v1/exports/:format": async ({ params: { format }, query: { manifest, ...query } }, reply) => {
      const started = await start(format, query, reply, reply.request.caller.name);
      return reply
        .type("application/x-ndjson")
        .header("content-disposition", `attachment; filename="${format}.jsonl"`)
        .send(Readable.from(manifest ? withManifest(started) : started.lines));
    },
    "GET /v1/exports/:format/manifest": async ({ params, query }, reply) => {
      const { lines, manifest } = await start(params.format, query, reply);
      await finished(Readable.from(lines).resume());
      return manifest;
    },
    "POST /v1/imports": async ({ caller, body }) => {
      // The answer tells what is stored, for any agent.
      refuseBound(caller);
      return { items: await storeNew(body.parts.map(receivedPart), body.more) };
    },
  });

  app.register(async (scope) => {
    await scope.register(multipart);
    serve(scope, uploadApi, {
      "POST /v1/imports/files": (request) => {
        refuseBound(request.caller);
        return importUpload(request, request.query.agent, storeNew);
      },
    });
  });
}
