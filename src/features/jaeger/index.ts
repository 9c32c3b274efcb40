import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Feature } from "../feature.ts";
import { jaegerRoutes } from "./routes.ts";

export const jaeger = { routes: jaegerRoutes } satisfies Feature<TrajectoryStores>;

export { SEARCH_LIMITS } from "./traces.ts";
