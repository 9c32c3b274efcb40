import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { improveCommand } from "./commands/improve.ts";
import { improveSettingsCommand } from "./commands/improve-settings.ts";
import { cycleRoutes } from "./cycles/routes.ts";
import { runCycles } from "./cycles/schedule.ts";
import { cycleStore } from "./cycles/store.ts";
import { ProductionJudge } from "./judges/production-judge.ts";
import { rolloutRoutes } from "./rollouts/routes.ts";
import { rolloutStore } from "./rollouts/store.ts";

export const loop: Feature<Store> = {
  stores: (engine) => ({ rollouts: rolloutStore(engine), cycles: cycleStore(engine) }),
  routes(app, context) {
    rolloutRoutes(app, context as Context);
    cycleRoutes(app, context as Context);
  },
  commands: [improveCommand, improveSettingsCommand],
  jobs: ({ store, log }) => [
    { task: "run loop", step: (signal) => new ProductionJudge(store, log).run(signal).then(() => 0) },
    { task: "run loop", step: (signal) => runCycles(store, log, signal).then(() => 0) },
  ],
};

export { armOf, type Campaign } from "./campaigns/campaign.ts";
export type { CyclePlan, CycleStores } from "./cycles/cycle.ts";
export type { History } from "./cycles/history.ts";
export { HISTORY } from "./cycles/improve.ts";
export { LoopSettings, modelAt, readLoopSettings, saveLoopSettings } from "./cycles/settings.ts";
export { openCycle } from "./cycles/start.ts";
export { cycleStore } from "./cycles/store.ts";
export { planHoldout } from "./gates/ledger.ts";
export { ProductionJudge } from "./judges/production-judge.ts";
export { transcriptOf } from "./judges/transcript.ts";
export { type ChatModel, jsonIn } from "./models.ts";
export { rolloutDispatch } from "./rollouts/dispatch.ts";
export type { RolloutStores } from "./rollouts/stores.ts";
export { type Arm, type Dispatch, type Exclusion, type Run, SPLITS, type Task } from "./types.ts";
