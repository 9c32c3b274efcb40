import type { Feature } from "../feature.ts";
import { trajectoriesCommand } from "./commands/trajectories.ts";
import type { TurnNeeds } from "./read.ts";
import { turnRoutes } from "./routes.ts";

export const turns = { routes: turnRoutes, commands: [trajectoriesCommand] } satisfies Feature<TurnNeeds>;

export { turnFilterOf, withTurnFilters } from "./commands/filter-options.ts";
export { filterFor } from "./filter.ts";
export { readSteps, type TurnNeeds } from "./read.ts";
