// About how much a cycle will run, before it does.

import { sumOfCosts } from "../../../analysis/cost.ts";
import type { TurnSummary } from "../../../analysis/summary.ts";
import type { Arm } from "../../../api/campaigns.ts";
import type { CycleEstimate } from "../../../api/cycles.ts";
import type { Endpoint } from "../../../api/loop-settings.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { Usage } from "../../../api/turns.ts";
import { formatCost } from "../../../lib/money.ts";
import { meanOf } from "../../../lib/statistics.ts";
import { Recordings } from "../../tasks/index.ts";
import { costOf } from "../campaigns/budget.ts";
import { providerAt } from "../chat-client.ts";
import { isLargeEnough } from "../gates/ledger.ts";
import { ceilingOf, replayModelOf } from "../settings.ts";
import { samplesOf } from "../tournaments/tournament.ts";
import { describeHoldout, describeShortage } from "./notes.ts";
import { modelCallsInRun, runsToMeasure } from "./run-counts.ts";
import { holdoutOf } from "./start.ts";
import type { CyclePlan, CycleStores } from "./stores.ts";

/** GEPA reflects once for two minibatches of three. */
const RUNS_A_REFLECTION = 6;
const TURNS_READ = 200;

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

/** Showing "no worse" takes more tasks than people expect, so they hear of it before they start. */
async function adviceOn(stores: CycleStores, agent: string, { goal, splits, settings }: CyclePlan): Promise<string> {
  if (goal !== "cheaper") return "";
  const holdout = await holdoutOf(stores, agent, splits.holdout, settings.no_worse_margin);
  return isLargeEnough(holdout) ? describeHoldout(holdout) : describeShortage(holdout);
}

export async function estimateCycle(stores: CycleStores, agent: string, plan: CyclePlan): Promise<CycleEstimate> {
  const { splits, settings, candidate, candidates } = plan;
  const model = replayModelOf(settings);
  const searching = candidate || candidates ? 0 : settings.max_search_runs;
  const arms: Arm[] = [plan.baseline, ...(candidates ?? [candidate ?? plan.baseline])];
  const ranking = candidates ? arms.length * samplesOf(splits.validation).flat().length * settings.repeats : 0;
  const measuring = searching + runsToMeasure(splits.holdout, settings.repeats);
  const runs = ranking + measuring;
  // The baseline has half of the holdout's runs, and any candidate may get the rest.
  const runsOf = (arm: number): number => ranking / arms.length + measuring / 2 / (arm === 0 ? 1 : arms.length - 1);

  const [ceiling, turns] = [
    await ceilingOf(stores.rules, settings),
    await new Recordings(stores, agent).newest(TURNS_READ),
  ];
  const usage = usualCall(turns);
  const callTo = (endpoint: Endpoint | null): number | null =>
    endpoint && costOf({ model: endpoint.name, provider: providerAt(endpoint.base_url), usage }, ceiling);
  const endpoints = model ? arms.map((arm) => ({ ...model, ...arm.model })) : [];
  type Part = [calls: number, costEach: number | null];
  const ofAgent: Part[] = model
    ? endpoints.map((endpoint, arm) => [runsOf(arm) * modelCallsInRun(splits.holdout), callTo(endpoint)])
    : [[runs, meanOf(turns.flatMap((turn) => costOf(turn, ceiling) ?? []))]];
  const parts: Part[] = [
    ...ofAgent,
    [settings.judge ? runs : 0, callTo(settings.judge)],
    [searching / RUNS_A_REFLECTION, callTo(settings.model ?? settings.agent_model)],
  ];
  const wanted = parts.reduce((sum, [count]) => sum + count, 0);
  const calls = Math.min(Math.round(wanted), settings.max_calls ?? Infinity);
  const cost_usd = sumOfCosts(parts.map(([count, each]) => count && each && (each * count * calls) / wanted));

  const work = model
    ? `Replay on ${new Intl.ListFormat("en").format(new Set(endpoints.map(({ name }) => name)))} will make about ${calls} model calls, in up to ${runs} runs. No tool is run.`
    : `Workers will make up to ${runs} runs with the agent's real tools. That is about ${calls} calls in all.`;
  const price =
    cost_usd === null
      ? "A price or a token count is missing, so the cost is not known."
      : `The cost is roughly ${formatCost(cost_usd)}.`;
  const fewer = candidates && "Dropping clear losers will spare some runs.";
  const summary = [work, fewer, price, await adviceOn(stores, agent, plan)].filter(Boolean).join(" ");
  return { by: model ? "replay" : "workers", runs, calls, cost_usd, summary };
}
