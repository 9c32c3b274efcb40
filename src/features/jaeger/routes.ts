import { refusalOf, STATUSES, setRefusalStatus } from "../../api/errors.ts";
import { type Envelope, jaegerApi } from "../../api/jaeger.ts";
import { type App, serve } from "../../api/server.ts";
import { Refusal } from "../../lib/errors.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Context } from "../feature.ts";
import { listDependencies, listOperations, listServices } from "./services.ts";
import { readTrace, searchTraces } from "./traces.ts";

function answer<Data extends unknown[] | null>(data: Data, msg?: string, code?: number): Envelope & { data: Data } {
  return { data, total: data?.length ?? 0, limit: 0, offset: 0, errors: msg ? [{ code, msg }] : null };
}

export function jaegerRoutes(app: App, { store }: Context<TrajectoryStores>): void {
  app.setErrorHandler((error, _request, reply) => {
    const refusal = refusalOf(error);
    if (!refusal) throw error;
    return setRefusalStatus(reply, refusal).send(answer(null, refusal.message, STATUSES[refusal.kind].http));
  });

  serve(app, jaegerApi, {
    "GET /api/services": async ({ caller }) => answer(await listServices(store.outlines, caller.agent)),
    "GET /api/services/:service/operations": async ({ params, caller }) =>
      answer(await listOperations(store.outlines, params.service, caller.agent)),
    "GET /api/traces": async ({ query, caller }) => {
      const { traces, warning } = await searchTraces(store, query, caller.agent);
      return answer(traces, warning);
    },
    "GET /api/traces/:trace_id": async ({ params, caller }) =>
      answer([await readTrace(store, params.trace_id, caller.agent)]),
    "GET /api/dependencies": async ({ query: { endTs = Date.now(), lookback }, caller }) => {
      const period = { from: Math.max(0, endTs - lookback), to: endTs };
      return answer(await listDependencies(store.outlines, period, caller.agent));
    },
  });

  // Grafana does not escape the slashes in a service's name.
  const hidden = { config: { access: "read" }, schema: { hide: true } } as const;
  app.get<{ Params: { "*": string } }>("/api/services/*", hidden, async ({ params, caller }) => {
    const service = /^(.+)\/operations$/s.exec(params["*"])?.[1];
    if (!service) throw new Refusal("not_found", "there is no such route; /openapi.json lists them");
    return answer(await listOperations(store.outlines, service, caller.agent));
  });
}
