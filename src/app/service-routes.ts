import { Registry } from "prom-client";
import { type App, serve } from "../api/server.ts";
import { serviceApi } from "../api/service.ts";
import { agentMetrics } from "../features/statistics/index.ts";
import { packageVersion } from "../lib/version.ts";
import { refuseBound } from "../model/caller.ts";
import type { Context } from "./context.ts";

export function serviceRoutes(app: App, { store, ui }: Context, metrics: Registry): void {
  serve(app, serviceApi, {
    "GET /healthz": () => ({ status: "ok" as const }),
    "GET /readyz": () => store.checkWritable().then(() => ({ status: "ready" as const })),
    "GET /metrics": async ({ caller }, reply) => {
      refuseBound(caller);
      const registry = Registry.merge([metrics, await agentMetrics(store)]);
      return reply.type(registry.contentType).send(await registry.metrics());
    },
    "GET /openapi.json": (_request, reply) => reply.send(app.swagger()),
    "GET /v1/settings": () => ({
      version: packageVersion(),
      demo: ui.demo ?? false,
      jaeger_url: ui.jaegerUrl ?? null,
      grafana_url: ui.grafanaUrl ?? null,
    }),
  });
}
