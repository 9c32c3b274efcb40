import type { Feature } from "../feature.ts";
import type { TurnNeeds } from "../turns/index.ts";
import { promptsCommand } from "./command.ts";
import { promptRoutes } from "./routes.ts";

export const prompts = { routes: promptRoutes, commands: [promptsCommand] } satisfies Feature<TurnNeeds>;
