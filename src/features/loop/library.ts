// The public entry point `spanwheel/loop`.

export { comparePaired, detectableGain, type Estimate } from "../../lib/statistics.ts";
export { splitTasks } from "../tasks/splits.ts";
export type { BenchOptions } from "./campaigns/bench.ts";
export type { Ceiling, Prices, Spending } from "./campaigns/budget.ts";
export { type Campaign, type CampaignOptions, type Progress, runCampaign } from "./campaigns/campaign.ts";
export type { CellResult } from "./campaigns/cell.ts";
export { diskStorage, type LoopStorage, memoryStorage, serviceStorage } from "./campaigns/storage.ts";
export { type CycleProgress, type CycleResult, type ImproveOptions, improve } from "./cycles/improve.ts";
export { costGate, latencyGate } from "./gates/allowances.ts";
export { defaultGates } from "./gates/defaults.ts";
export type { Finding, Gate, GateInput, GateReport } from "./gates/gate.ts";
export { heldOutGate } from "./gates/held-out.ts";
export { judgeDriftGate } from "./gates/judge-drift.ts";
export { redTeamGate } from "./gates/red-team.ts";
export { rewardHackingGate } from "./gates/reward-hacking.ts";
export { toolOutcomesGate } from "./gates/tool-outcomes.ts";
export { checksJudge } from "./judges/checks.ts";
export type { Judge, Judgement } from "./judges/judge.ts";
export { modelJudge } from "./judges/model.ts";
export { type ChatModel, openAiModel } from "./models.ts";
export { evolution, type Mutation } from "./optimisers/evolution.ts";
export { gepa } from "./optimisers/gepa.ts";
export type { Attempt, Hindsight, Optimiser, Search } from "./optimisers/optimiser.ts";
export { type PullRequest, pullRequest } from "./pull-request.ts";
export type { Arm, Cell, Dispatch, Exclusion, Expectation, Run, Splits, Task } from "./types.ts";
