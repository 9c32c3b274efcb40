import cookie from "@fastify/cookie";
import swagger from "@fastify/swagger";
import { type FastifyBaseLogger, fastify, LogController } from "fastify";
import {
  jsonSchemaTransform,
  serializerCompiler,
  validatorCompiler,
  type ZodTypeProvider,
} from "fastify-type-provider-zod";
import { Refusal } from "../domain/errors.ts";
import { packageVersion } from "../domain/version.ts";
import { guardRoutes } from "./auth.ts";
import type { App, Context } from "./context.ts";
import { sendApiError } from "./errors.ts";
import { refuseUnknownParameters } from "./query-parameters.ts";
import type { Receiver } from "./receive.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { cycleRoutes } from "./routes/cycles.ts";
import { exportRoutes } from "./routes/exports.ts";
import { feedbackRoutes } from "./routes/feedback.ts";
import { jaegerRoutes } from "./routes/jaeger.ts";
import { keepingRoutes } from "./routes/keeping.ts";
import { memoryRoutes } from "./routes/memory.ts";
import { otlpRoutes } from "./routes/otlp.ts";
import { releaseRoutes } from "./routes/releases.ts";
import { rolloutRoutes } from "./routes/rollouts.ts";
import { ruleRoutes } from "./routes/rules.ts";
import { serviceRoutes } from "./routes/service.ts";
import { sessionRoutes } from "./routes/session.ts";
import { statsRoutes } from "./routes/stats.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { trajectoryRoutes } from "./routes/trajectories.ts";
import { webRoutes } from "./routes/web.ts";
import { webhookRoutes } from "./routes/webhook.ts";

const MAX_API_BODY_BYTES = 2 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 60_000;

export async function buildApp(context: Context, receiver: Receiver, log: FastifyBaseLogger): Promise<App> {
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
  app.setSerializerCompiler(serializerCompiler);
  app.setErrorHandler((error, _request, reply) => sendApiError(error, reply));
  app.setNotFoundHandler((_request, reply) =>
    sendApiError(new Refusal("not_found", "there is no such route; /openapi.json lists them"), reply),
  );
  await app.register(cookie);
  guardRoutes(app, context.gate);
  refuseUnknownParameters(app);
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
  });

  await app.register(async (scope) => otlpRoutes(scope, context, receiver));
  await app.register(async (scope) => jaegerRoutes(scope, context));
  serviceRoutes(app, context);
  trajectoryRoutes(app, context);
  statsRoutes(app, context);
  exportRoutes(app, context);
  ruleRoutes(app, context);
  sessionRoutes(app, context);
  accountRoutes(app, context);
  releaseRoutes(app, context);
  rolloutRoutes(app, context);
  feedbackRoutes(app, context);
  taskRoutes(app, context);
  webhookRoutes(app, context);
  cycleRoutes(app, context);
  memoryRoutes(app, context);
  keepingRoutes(app, context);
  await webRoutes(app, context);
  return app;
}
