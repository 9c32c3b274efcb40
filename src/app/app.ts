import type { IncomingMessage } from "node:http";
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
import { splitProjectPath } from "../model/projects.ts";
import { Indexer, type Pipeline } from "../pipeline/index.ts";
import { guardRoutes } from "./auth.ts";
import { refuseUnknownParameters } from "./query-parameters.ts";
import { type ServiceFacts, serviceRoutes, type TraceLinks } from "./service-routes.ts";
import { features, type Store } from "./store.ts";
import { webRoutes } from "./web-routes.ts";

export type AppContext = Context<Store> & { log: FastifyBaseLogger };
/** Keeps a project open until it is disposed of. */
export type Holding = () => Disposable;

interface Entering {
  /** Every request is theirs. */
  caller?: Caller;
  /** Adds the hook that takes other projects' requests away. */
  front?(app: App): void;
}

const MAX_API_BODY_BYTES = 2 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 60_000;

const withoutProject = ({ url = "/" }: IncomingMessage): string => splitProjectPath(url).rest;

async function newApp(
  { store, log, trustsLoopback }: AppContext,
  indexer: Indexer,
  { caller, front }: Entering = {},
): Promise<App> {
  const app: App = fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_API_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: 2000, ignoreTrailingSlash: true, ignoreDuplicateSlashes: true },
    // Requests on open connections are served to the end; Fastify's own 503 would not be an OTLP status.
    return503OnClosing: false,
    rewriteUrl: front && withoutProject,
  });
  app.setValidatorCompiler(validatorCompiler);
  // Answers are typed by their contracts, so checking each again would only cost time.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, _request, reply) => sendApiError(error, reply));
  app.setNotFoundHandler((_request, reply) =>
    sendApiError(new Refusal("not_found", "there is no such route; /openapi.json lists them"), reply),
  );
  await app.register(cookie);
  app.decorateRequest("project", store.project);
  front?.(app);
  guardRoutes(app, new Gate(store, trustsLoopback, store.project), caller);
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

async function addRoutes(app: App, context: AppContext, pipeline: Pipeline, facts: ServiceFacts): Promise<void> {
  await app.register(pipeline.routes);
  serviceRoutes(app, context, pipeline.metrics, facts);
  await addFeatures(app, context);
}

/** The one server that listens: the routes of `default`, the UI, and the way to the other projects. */
export async function buildApp(
  context: AppContext,
  pipeline: Pipeline,
  links: TraceLinks,
  front: Entering["front"],
): Promise<App> {
  const app = await newApp(context, pipeline.indexer, { front });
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

  await addRoutes(app, context, pipeline, { ...links, openApi: () => app.swagger() });
  await webRoutes(app);
  return app;
}

/** The routes of another project, to which the front door hands requests. */
export async function buildProjectApp(
  context: AppContext,
  pipeline: Pipeline,
  facts: ServiceFacts,
  hold: Holding,
): Promise<App> {
  const app = await newApp(context, pipeline.indexer);
  // A handler goes on after its client has left, as an erasure must.
  app.addHook("onRoute", (route) => {
    const { handler } = route;
    route.handler = async function (request, reply) {
      using _held = hold();
      return await handler.call(this, request, reply);
    };
  });
  await addRoutes(app, context, pipeline, facts);
  await app.ready();
  return app;
}

/** The features' routes for a command in this process. With a `caller`, every request is theirs. */
export async function buildLocalApp(store: Store, caller?: Caller): Promise<App> {
  const log = pino({ level: "error" }, process.stderr);
  const context = { store, log, trustsLoopback: false };
  const indexer = new Indexer(store, log);
  // On a full disk, what is indexed can still be read.
  await indexer.deriveLeftOver().catch((err) => log.error({ err }, "could not index the newest spans"));
  const app = await newApp(context, indexer, { caller });
  await addFeatures(app, context);
  return app;
}
