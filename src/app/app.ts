import cookie from "@fastify/cookie";
import swagger from "@fastify/swagger";
import { type FastifyBaseLogger, fastify, LogController } from "fastify";
import { jsonSchemaTransform, jsonSchemaTransformObject, validatorCompiler } from "fastify-type-provider-zod";
import { pino } from "pino";
import { sendApiError } from "../api/errors.ts";
import type { App } from "../api/server.ts";
import { Gate } from "../features/access/index.ts";
import type { Context } from "../features/feature.ts";
import { Refusal } from "../lib/errors.ts";
import { packageVersion } from "../lib/version.ts";
import type { Caller } from "../model/caller.ts";
import { Indexer, type Pipeline } from "../pipeline/index.ts";
import { guardRoutes } from "./auth.ts";
import { refuseUnknownParameters } from "./query-parameters.ts";
import { serviceRoutes, type TraceLinks } from "./service-routes.ts";
import { features, type Store } from "./store.ts";
import { webRoutes } from "./web-routes.ts";

type AppContext = Context<Store> & { log: FastifyBaseLogger };

const MAX_API_BODY_BYTES = 2 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 60_000;

async function newApp({ store, log, trustsLoopback }: AppContext, indexer: Indexer, caller?: Caller): Promise<App> {
  const app: App = fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_API_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: 2000, ignoreTrailingSlash: true, ignoreDuplicateSlashes: true },
    // Requests on open connections are served to the end; Fastify's own 503 would not be an OTLP status.
    return503OnClosing: false,
  });
  app.setValidatorCompiler(validatorCompiler);
  // Answers are typed by their contracts, so checking each again would only cost time.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, _request, reply) => sendApiError(error, reply));
  app.setNotFoundHandler((_request, reply) =>
    sendApiError(new Refusal("not_found", "there is no such route; /openapi.json lists them"), reply),
  );
  await app.register(cookie);
  guardRoutes(app, new Gate(store, trustsLoopback), caller);
  refuseUnknownParameters(app);
  freshenReads(app, indexer);
  return app;
}

/** An agent's turn waits for these, so they never wait for the index. */
const IN_A_TURN = new Set<string | undefined>(["/v1/recall"]);

function freshenReads(app: App, indexer: Indexer): void {
  app.addHook("preHandler", async ({ routeOptions: { config, url }, query }) => {
    if (["public", "ingest"].includes(config.access ?? "public") || IN_A_TURN.has(url)) return;
    await indexer.freshen({ withText: Object.hasOwn(query ?? {}, "q") });
  });
}

/** Each has a scope of its own, so that its hooks and its form of errors reach no other. */
async function addFeatures(app: App, context: AppContext): Promise<void> {
  for (const { routes } of features) if (routes) await app.register(async (scope) => routes(scope, context));
}

export async function buildApp(context: AppContext, pipeline: Pipeline, links: TraceLinks): Promise<App> {
  const app = await newApp(context, pipeline.indexer);
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Spanwheel", version: packageVersion() },
      components: {
        securitySchemes: {
          key: { type: "http", scheme: "bearer" },
          session: { type: "apiKey", in: "cookie", name: "spanwheel_session" },
        },
      },
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });

  await app.register(pipeline.routes);
  serviceRoutes(app, context, pipeline.metrics, links);
  await addFeatures(app, context);
  await webRoutes(app);
  return app;
}

/** The features' routes for a command in this process. With a `caller`, every request is theirs. */
export async function buildLocalApp(store: Store, caller?: Caller): Promise<App> {
  const log = pino({ level: "error" }, process.stderr);
  const context = { store, log, trustsLoopback: false };
  const indexer = new Indexer(store, log);
  // On a full disk, what is indexed can still be read.
  await indexer.deriveLeftOver().catch((err) => log.error({ err }, "could not index the newest spans"));
  const app = await newApp(context, indexer, caller);
  await addFeatures(app, context);
  return app;
}
