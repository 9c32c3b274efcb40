// The public entry point `spanwheel/loop`.

export type { Arm, Campaign, CellResult, Judgement, Spending } from "../../api/campaigns.ts";
export type { Attempt, Changes, CycleProgress } from "../../api/cycles.ts";
export type { HistoryMessage } from "../../api/messages.ts";
export type { Price } from "../../api/prices.ts";
export type { AgentProfile } from "../../api/profile.ts";
export type { Exclusion, Run } from "../../api/rollouts.ts";
export type { Expectation, Splits, Task } from "../../api/tasks.ts";
export type { Standing, Tournament } from "../../api/tournaments.ts";
export type { GateReport, Goal } from "../../api/verdicts.ts";
export {
  chanceToShowWithin,
  comparePaired,
  detectableGain,
  type Estimate,
  evidenceWithin,
  tasksToShowWithin,
} from "../../lib/statistics.ts";
export { splitTasks } from "../tasks/index.ts";
export type { BenchOptions, Cell, Dispatch } from "./campaigns/bench.ts";
export type { Ceiling, Prices } from "./campaigns/budget.ts";
export { type CampaignOptions, type Progress, runCampaign } from "./campaigns/campaign.ts";
export { diskStorage, type LoopStorage, memoryStorage, serviceStorage } from "./campaigns/storage.ts";
export { changesIn } from "./cycles/changes.ts";
export { type CycleResult, type ImproveOptions, improve } from "./cycles/improve.ts";
export { costGate, latencyGate } from "./gates/allowances.ts";
export { defaultGates } from "./gates/defaults.ts";
export type { Finding, Gate, GateInput } from "./gates/gate.ts";
export { heldOutGate } from "./gates/held-out.ts";
export { judgeDriftGate } from "./gates/judge-drift.ts";
export { redTeamGate } from "./gates/red-team.ts";
export { regressionGate } from "./gates/regression.ts";
export { rewardHackingGate } from "./gates/reward-hacking.ts";
export { toolOutcomesGate } from "./gates/tool-outcomes.ts";
export { checksJudge } from "./judges/checks.ts";
export type { Judge } from "./judges/judge.ts";
export { modelJudge } from "./judges/model.ts";
export { type ChatModel, openAiModel } from "./models.ts";
export { evolution, type Mutation } from "./optimisers/evolution.ts";
export { gepa } from "./optimisers/gepa.ts";
export type { Hindsight, Optimiser, Search } from "./optimisers/optimiser.ts";
export { type PullRequest, pullRequest } from "./pull-request.ts";
export type { Contender } from "./tournaments/tournament.ts";
