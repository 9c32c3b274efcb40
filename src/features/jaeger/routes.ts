import { z } from "zod";
import { indexedName } from "../../analysis/outline.ts";
import { refusalOf, STATUSES, setRefusalStatus } from "../../api/errors.ts";
import { query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY } from "../../lib/time.ts";
import { Duration, ShortTraceId, Tags } from "./parameters.ts";
import { listDependencies, listOperations, listServices } from "./services.ts";
import { readTrace, searchTraces } from "./traces.ts";

const DEFAULT_LIMIT = 100;
const Whole = z.coerce.number().int().min(0);

const Name = z.string().transform(indexedName);

const SearchQuery = query({
  service: Name,
  operation: Name.optional(),
  tags: Tags.default({}).describe("A JSON object. `spanwheel.outcome` is the derived outcome"),
  start: Whole.default(0).describe("Microseconds since 1970"),
  end: Whole.default(Number.MAX_SAFE_INTEGER),
  minDuration: Duration.default(0),
  maxDuration: Duration.default(0).describe("0 sets no maximum"),
  limit: Whole.default(DEFAULT_LIMIT),
});

const DependencyQuery = query({
  endTs: Whole.optional().describe("Milliseconds since 1970; now if left out"),
  lookback: Whole.default(DAY).describe("Milliseconds"),
});

interface Answer {
  data: unknown[] | null;
  total: number;
  limit: 0;
  offset: 0;
  errors: { code?: number; msg: string }[] | null;
}

function answer(data: unknown[] | null, msg?: string, code?: number): Answer {
  return { data, total: data?.length ?? 0, limit: 0, offset: 0, errors: msg ? [{ code, msg }] : null };
}

/** Jaeger's query API, which Grafana reads. Register it in a scope of its own: it replaces the form of errors. */
export function jaegerRoutes(app: App, { store }: Context): void {
  const config = { access: "read" } as const;
  const tags = ["jaeger"];

  app.setErrorHandler((error, _request, reply) => {
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    return setRefusalStatus(reply, refusal).send(answer(null, refusal.message, STATUSES[refusal.kind].http));
  });

  app.get("/api/services", { config, schema: { tags, summary: "Service names" } }, async ({ caller }) =>
    answer(await listServices(store.outlines, caller.agent)),
  );

  app.get(
    "/api/services/:service/operations",
    { config, schema: { tags, summary: "A service's span names", params: z.object({ service: Name }) } },
    async ({ params, caller }) => answer(await listOperations(store.outlines, params.service, caller.agent)),
  );

  // Grafana does not escape the slashes in a service's name.
  app.get(
    "/api/services/*",
    { config, schema: { hide: true, params: z.object({ "*": z.string() }) } },
    async ({ params, caller }) => {
      const service = /^(.+)\/operations$/s.exec(params["*"])?.[1];
      if (!service) throw new Refusal("not_found", "there is no such route; /openapi.json lists them");
      return answer(await listOperations(store.outlines, indexedName(service), caller.agent));
    },
  );

  app.get(
    "/api/traces",
    { config, schema: { tags, summary: "Traces with a span that matches, newest first", querystring: SearchQuery } },
    async ({ query, caller }) => {
      const wanted = { ...query, maxDuration: query.maxDuration || Infinity, limit: query.limit || DEFAULT_LIMIT };
      const { traces, warning } = await searchTraces(store, wanted, caller.agent);
      return answer(traces, warning);
    },
  );

  app.get(
    "/api/traces/:trace_id",
    { config, schema: { tags, summary: "One trace", params: z.object({ trace_id: ShortTraceId }) } },
    async ({ params, caller }) => answer([await readTrace(store, params.trace_id, caller.agent)]),
  );

  app.get(
    "/api/dependencies",
    { config, schema: { tags, summary: "Calls between services", querystring: DependencyQuery } },
    async ({ query: { endTs = Date.now(), lookback }, caller }) => {
      const period = { from: Math.max(0, endTs - lookback), to: endTs };
      return answer(await listDependencies(store.outlines, period, caller.agent));
    },
  );
}
