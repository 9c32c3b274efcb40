import { Registry } from "prom-client";
import { type App, serve } from "../api/server.ts";
import { serviceApi } from "../api/service.ts";
import type { Context } from "../features/feature.ts";
import { agentMetrics } from "../features/statistics/index.ts";
import { packageVersion } from "../lib/version.ts";
import { refuseBound } from "../model/caller.ts";
import type { Store } from "./store.ts";

/** Where each turn links to its trace. Neither ends in a slash. */
export interface TraceLinks {
  jaegerUrl?: string;
  grafanaUrl?: string;
}

export interface ServiceFacts extends TraceLinks {
  /** The same for every project. */
  openApi(): object;
}

export function serviceRoutes(
  app: App,
  { store, demo = false }: Context<Store>,
  metrics: Registry,
  facts: ServiceFacts,
): void {
  serve(app, serviceApi, {
    "GET /healthz": () => ({ status: "ok" as const }),
    "GET /readyz": () => store.checkWritable().then(() => ({ status: "ready" as const })),
    "GET /metrics": async ({ caller }, reply) => {
      refuseBound(caller);
      const registry = Registry.merge([metrics, await agentMetrics(store)]);
      return reply.type(registry.contentType).send(await registry.metrics());
    },
    "GET /openapi.json": (_request, reply) => reply.send(facts.openApi()),
    "GET /v1/settings": () => ({
      version: packageVersion(),
      demo,
      jaeger_url: facts.jaegerUrl ?? null,
      grafana_url: facts.grafanaUrl ?? null,
    }),
  });
}
