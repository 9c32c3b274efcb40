// About how much a cycle will run, before it does.

import { sumOfCosts } from "../../../analysis/cost.ts";
import type { TurnSummary } from "../../../analysis/summary.ts";
import type { CycleEstimate } from "../../../api/cycles.ts";
import type { Endpoint } from "../../../api/loop-settings.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { Task } from "../../../api/tasks.ts";
import type { Usage } from "../../../api/turns.ts";
import { formatCost } from "../../../lib/money.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { RED_TEAM_CASES } from "../../../model/red-team-cases.ts";
import { Recordings } from "../../tasks/index.ts";
import { costOf } from "../campaigns/budget.ts";
import { providerAt } from "../chat-client.ts";
import { RERUNS } from "../gates/regression.ts";
import { ceilingOf, replayModelOf } from "../settings.ts";
import type { CyclePlan, CycleStores } from "./stores.ts";

/** A guess at the share of holdout tasks that break by chance, and are run again. */
const BREAKING = 0.1;
/** GEPA reflects once for two minibatches of three. */
const RUNS_A_REFLECTION = 6;
const TURNS_READ = 200;

/** The holdout in both arms, the attacks, and the regression gate's further runs. */
export const runsToMeasure = (holdout: Task[], repeats: number): number =>
  2 * (holdout.length * repeats + RED_TEAM_CASES.length + RERUNS * Math.ceil(holdout.length * BREAKING));

/** In replay: one model call for each tool call that a task expects, and one for the answer. */
export const modelCallsInRun = (tasks: Task[]): number =>
  meanOf(tasks.map(({ expect }) => 1 + (expect?.calls?.length ?? 0) + (expect?.avoid_calls?.length ?? 0))) ?? 1;

/** The mean tokens of a model call in these turns. */
function usualCall(turns: TurnSummary[]): Run["usage"] {
  const mean = (field: keyof Usage): number | null =>
    meanOf(
      turns.flatMap(({ usage, model_call_count }) =>
        typeof usage?.[field] === "number" ? usage[field] / (model_call_count || 1) : [],
      ),
    );
  return { input_tokens: mean("input_tokens"), output_tokens: mean("output_tokens") };
}

export async function estimateCycle(stores: CycleStores, agent: string, plan: CyclePlan): Promise<CycleEstimate> {
  const { splits, settings, candidate } = plan;
  const model = replayModelOf(settings);
  const searching = candidate ? 0 : settings.max_search_runs;
  const runs = searching + runsToMeasure(splits.holdout, settings.repeats);

  const [ceiling, turns] = [
    await ceilingOf(stores.rules, settings),
    await new Recordings(stores, agent).newest(TURNS_READ),
  ];
  const usage = usualCall(turns);
  const callTo = (endpoint: Endpoint | null): number | null =>
    endpoint && costOf({ model: endpoint.name, provider: providerAt(endpoint.base_url), usage }, ceiling);
  const parts: [calls: number, costEach: number | null][] = [
    model
      ? [runs * modelCallsInRun(splits.holdout), callTo(model)]
      : [runs, meanOf(turns.flatMap((turn) => costOf(turn, ceiling) ?? []))],
    [settings.judge ? runs : 0, callTo(settings.judge)],
    [searching / RUNS_A_REFLECTION, callTo(settings.model ?? settings.agent_model)],
  ];
  const wanted = parts.reduce((sum, [count]) => sum + count, 0);
  const calls = Math.min(Math.round(wanted), settings.max_calls ?? Infinity);
  const cost_usd = sumOfCosts(parts.map(([count, each]) => count && each && (each * count * calls) / wanted));

  const work = model
    ? `Replay on ${model.name} will make about ${calls} model calls, in up to ${runs} runs. No tool is run.`
    : `Workers will make up to ${runs} runs with the agent's real tools. That is about ${calls} calls in all.`;
  const price =
    cost_usd === null
      ? "A price or a token count is missing, so the cost is not known."
      : `The cost is roughly ${formatCost(cost_usd)}.`;
  return { by: model ? "replay" : "workers", runs, calls, cost_usd, summary: `${work} ${price}` };
}
