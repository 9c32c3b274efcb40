import cookie from "@fastify/cookie";
import swagger from "@fastify/swagger";
import { type FastifyBaseLogger, fastify, LogController } from "fastify";
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  validatorCompiler,
  type ZodTypeProvider,
} from "fastify-type-provider-zod";
import { pino } from "pino";
import { sendApiError } from "../api/errors.ts";
import { Gate } from "../features/access/index.ts";
import { Refusal } from "../lib/errors.ts";
import { packageVersion } from "../lib/version.ts";
import type { Caller } from "../model/caller.ts";
import type { Pipeline } from "../pipeline/index.ts";
import { guardRoutes } from "./auth.ts";
import type { App, Context } from "./context.ts";
import { features } from "./features.ts";
import { refuseUnknownParameters } from "./query-parameters.ts";
import { serviceRoutes } from "./service-routes.ts";
import type { Store } from "./store.ts";
import { webRoutes } from "./web-routes.ts";

const MAX_API_BODY_BYTES = 2 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 60_000;

async function newApp(context: Context, log: FastifyBaseLogger, caller?: Caller): Promise<App> {
  const app: App = fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: MAX_API_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: 2000, ignoreTrailingSlash: true, ignoreDuplicateSlashes: true },
    // Requests on open connections are served to the end; Fastify's own 503 would not be an OTLP status.
    return503OnClosing: false,
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler);
  // Answers are typed by their contracts, so checking each again would only cost time.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler((error, _request, reply) => sendApiError(error, reply));
  app.setNotFoundHandler((_request, reply) =>
    sendApiError(new Refusal("not_found", "there is no such route; /openapi.json lists them"), reply),
  );
  await app.register(cookie);
  guardRoutes(app, context.gate, caller);
  refuseUnknownParameters(app);
  return app;
}

async function addFeatures(app: App, context: Context): Promise<void> {
  for (const feature of features) await feature.routes?.(app, context);
}

export async function buildApp(context: Context, pipeline: Pipeline, log: FastifyBaseLogger): Promise<App> {
  const app = await newApp(context, log);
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
  serviceRoutes(app, context, pipeline.metrics);
  await addFeatures(app, context);
  await webRoutes(app);
  return app;
}

/** The features' routes for a command in this process. With a `caller`, every request is theirs. */
export async function buildLocalApp(store: Store, caller?: Caller): Promise<App> {
  const log = pino({ level: "error" }, process.stderr);
  const context = { store, log, gate: new Gate(store, false), trustsLoopback: false, ui: {} };
  const app = await newApp(context, log, caller);
  await addFeatures(app, context);
  return app;
}
