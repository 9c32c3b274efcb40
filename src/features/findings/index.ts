import type { Feature } from "../feature.ts";
import { findingsCommand } from "./command.ts";
import type { FindingStores } from "./list.ts";
import { findingRoutes } from "./routes.ts";

export const findings = { routes: findingRoutes, commands: [findingsCommand] } satisfies Feature<FindingStores>;

export { type FindingStores, listFindings, showFinding } from "./list.ts";
