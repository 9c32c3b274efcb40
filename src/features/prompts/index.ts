import type { Feature } from "../feature.ts";
import type { TurnNeeds } from "../turns/index.ts";
import { promptRoutes } from "./routes.ts";

export const prompts = { routes: promptRoutes } satisfies Feature<TurnNeeds>;
