import type { Feature } from "../feature.ts";
import type { TurnNeeds } from "../turns/index.ts";
import { conversationRoutes } from "./routes.ts";

export const conversations = { routes: conversationRoutes } satisfies Feature<TurnNeeds>;
