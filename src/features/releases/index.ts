import type { AlertStores } from "../alerts/index.ts";
import type { Feature } from "../feature.ts";
import { releaseAlerts } from "./alerts.ts";
import { releaseCommand } from "./commands/release.ts";
import { statusCommand } from "./commands/status.ts";
import { releaseRoutes } from "./routes.ts";
import { ReleaseStore, type ReleaseStores } from "./store.ts";

export const releases = {
  stores: (engine) => ({ releases: new ReleaseStore(engine) }),
  routes: releaseRoutes,
  commands: [statusCommand, releaseCommand],
  jobs: ({ store }) => [releaseAlerts(store)],
} satisfies Feature<ReleaseStores & AlertStores, Pick<ReleaseStores, "releases">>;

export { describeGates, describeRanker } from "./commands/evidence-text.ts";
export { describeEdit } from "./commands/prompt-diff.ts";
export { describeCandidate } from "./commands/release-text.ts";
export { propose } from "./propose.ts";
export { agentStatus, knownAgents } from "./status.ts";
export { type LessonSets, type ReleaseStores, releaseLock, requireRelease } from "./store.ts";
