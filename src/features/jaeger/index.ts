import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { jaegerRoutes } from "./routes.ts";

export const jaeger: Feature<Store> = {
  async routes(app, context) {
    await app.register(async (scope) => jaegerRoutes(scope, context as Context));
  },
};

export type { JaegerStores } from "./stores.ts";
