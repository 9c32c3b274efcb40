import type { Feature } from "../feature.ts";
import { trajectoriesCommand } from "./commands/trajectories.ts";
import type { TurnNeeds } from "./read.ts";
import { turnRoutes } from "./routes.ts";

export const turns = { routes: turnRoutes, commands: [trajectoriesCommand] } satisfies Feature<TurnNeeds>;

export { turnFilterOf, withTurnFilters } from "./commands/filter-options.ts";
export { behindText, type ListOptions, printList, withListOptions, withSortOptions } from "./commands/listing.ts";
export { assessmentNotes } from "./commands/trajectory-tree.ts";
export { filterFor } from "./filter.ts";
export { listTurns, readSteps, type TurnNeeds } from "./read.ts";
