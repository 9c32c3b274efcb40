import type { Feature } from "../feature.ts";
import { jaegerRoutes } from "./routes.ts";
import type { JaegerStores } from "./stores.ts";

export const jaeger = {
  async routes(app, context) {
    await app.register(async (scope) => jaegerRoutes(scope, context));
  },
} satisfies Feature<JaegerStores>;

export type { JaegerStores } from "./stores.ts";
export { SEARCH_LIMITS } from "./traces.ts";
