import { z } from "zod";
import { contract, type RoutesOf } from "./contract.ts";

export const UiSettings = z.object({
  version: z.string(),
  demo: z.boolean(),
  jaeger_url: z.string().nullable(),
  grafana_url: z.string().nullable(),
});
export type UiSettings = z.infer<typeof UiSettings>;

export const serviceApi = contract("service", {
  "GET /healthz": {
    access: "public",
    summary: "Whether the process is up",
    response: z.object({ status: z.literal("ok") }),
  },
  "GET /readyz": {
    access: "public",
    summary: "Whether the store takes writes",
    response: z.object({ status: z.literal("ready") }),
  },
  "GET /metrics": { access: "read", summary: "Prometheus metrics", response: z.string(), media: "text/plain" },
  "GET /openapi.json": {
    access: "read",
    summary: "Every route, as an OpenAPI document",
    response: z.looseObject({ openapi: z.string() }),
  },
  "GET /v1/settings": { access: "read", summary: "What the web UI shows of this service", response: UiSettings },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof serviceApi> {}
}
