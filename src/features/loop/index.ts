import { jobQueue } from "../../storage/jobs.ts";
import type { Feature } from "../feature.ts";
import { improveCommand } from "./commands/improve.ts";
import { improveSettingsCommand } from "./commands/improve-settings.ts";
import { tryCommand } from "./commands/try.ts";
import { cycleRunner } from "./cycles/run.ts";
import { cycleScheduler } from "./cycles/schedule.ts";
import { cycleStore } from "./cycles/store.ts";
import type { CycleStores } from "./cycles/stores.ts";
import { productionJudge } from "./production-judge.ts";
import { rolloutStore } from "./rollouts/store.ts";
import { loopRoutes } from "./routes.ts";

export const loop = {
  stores: (engine) => ({
    rollouts: rolloutStore(engine),
    cycles: cycleStore(engine),
    judgeQueue: jobQueue("judge", engine.writer, engine.reader),
  }),
  routes: loopRoutes,
  commands: [improveCommand, improveSettingsCommand, tryCommand],
  jobs: ({ store, log }) => [cycleScheduler(store, log), cycleRunner(store, log), productionJudge(store, log)],
} satisfies Feature<CycleStores, Pick<CycleStores, "rollouts" | "cycles" | "judgeQueue">>;

export type { Dispatch } from "./campaigns/bench.ts";
export { costOf } from "./campaigns/budget.ts";
export { armOf, runCampaign } from "./campaigns/campaign.ts";
export { meteredRuns, meteredWorkerRuns } from "./campaigns/metered.ts";
export type { ChatRequest } from "./chat-client.ts";
export { providerAt } from "./chat-client.ts";
export { followCycle } from "./commands/follow-cycle.ts";
export type { History } from "./cycles/history.ts";
export { HISTORY } from "./cycles/improve.ts";
export { requireMeasurable } from "./cycles/measurable.ts";
export { openCycle, planCycle } from "./cycles/start.ts";
export { cycleStore } from "./cycles/store.ts";
export type { ArmLessons, CyclePlan, CycleStores } from "./cycles/stores.ts";
export { GOOD_JUDGEMENT } from "./gates/breakage.ts";
export { planHoldout } from "./gates/ledger.ts";
export type { Judge } from "./judges/judge.ts";
export { transcriptOf } from "./judges/transcript.ts";
export { type ChatMessage, type ChatModel, jsonIn } from "./models.ts";
export { paretoSets } from "./optimisers/pareto.ts";
export { type JudgeStores, judgeTurn } from "./production-judge.ts";
export { addJudged, asJudged, judgeableTurns, MAX_JUDGED_AGE_MS, pauseAfterAttempts } from "./production-turns.ts";
export { replayDispatch, systemPromptOf } from "./replay/dispatch.ts";
export { asTools, wireName } from "./replay/play.ts";
export { stager } from "./replay/stage.ts";
export { rolloutDispatch } from "./rollouts/dispatch.ts";
export type { RolloutStores } from "./rollouts/stores.ts";
export { ceilingOf, HOW_TO_SET_JUDGE, judgesOf, modelAt, readLoopSettings, saveLoopSettings } from "./settings.ts";
export type { Player } from "./tournaments/results.ts";
export { playRounds, ratingsOf } from "./tournaments/rounds.ts";
