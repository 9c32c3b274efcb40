import type { Feature } from "../feature.ts";
import { releaseCommand } from "./commands/release.ts";
import { statusCommand } from "./commands/status.ts";
import { releaseRoutes } from "./routes.ts";
import { releaseStore } from "./store.ts";
import type { ReleaseStores } from "./stores.ts";

export const releases = {
  stores: (engine) => ({ releases: releaseStore(engine) }),
  routes: releaseRoutes,
  commands: [statusCommand, releaseCommand],
} satisfies Feature<ReleaseStores, Pick<ReleaseStores, "releases">>;

export { prose } from "../../api/lessons.ts"; // TEMP
export { type LessonChange, Proposal } from "../../api/proposal.ts"; // TEMP
export { Approval, type ReleaseView } from "../../api/releases.ts"; // TEMP
export { describeDifference, describeGates } from "./commands/evidence-text.ts";
export { describeCandidate } from "./commands/release-text.ts";
export { approve, rollBack } from "./decide.ts";
export { propose } from "./propose.ts";
export { agentStatus, knownAgents } from "./status.ts";
export { releaseLock } from "./store.ts";
export type { LessonSets, ReleaseStores, StoredRelease } from "./stores.ts";
export { activeOf, requireRelease, viewRelease } from "./view.ts";
