import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { releaseCommand } from "./commands/release.ts";
import { statusCommand } from "./commands/status.ts";
import { releaseRoutes } from "./routes.ts";
import { releaseStore } from "./store.ts";

export const releases: Feature<Store> = {
  stores: (engine) => ({ releases: releaseStore(engine) }),
  routes(app, context) {
    releaseRoutes(app, context as Context);
  },
  commands: [statusCommand, releaseCommand],
};

export { describeCandidate } from "./commands/release-text.ts";
export { Approval, approve, rollBack } from "./decide.ts";
export { type LessonChange, Proposal, prose } from "./proposal.ts";
export { propose } from "./propose.ts";
export type { StoredRelease } from "./release.ts";
export { agentStatus, knownAgents } from "./status.ts";
export type { ReleaseStores } from "./stores.ts";
export { activeOf, type ReleaseView, requireRelease, viewRelease } from "./view.ts";
