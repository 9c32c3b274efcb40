import type { CycleProgress } from "../../../api/cycles.ts";
import { LoopSettings } from "../../../api/loop-settings.ts";
import type { AgentProfile } from "../../../api/profile.ts";
import { seedOf } from "../../../model/hash.ts";
import { maskerFor } from "../../../model/masks.ts";
import { profileOf, Recordings } from "../../tasks/index.ts";
import { Budget } from "../campaigns/budget.ts";
import { meteredRuns, meteredWorkerRuns } from "../campaigns/metered.ts";
import type { LoopStorage } from "../campaigns/storage.ts";
import { costGate, latencyGate } from "../gates/allowances.ts";
import { defaultGates } from "../gates/defaults.ts";
import type { Gate } from "../gates/gate.ts";
import { goalOptionsOf } from "../gates/goal.ts";
import { gepa } from "../optimisers/gepa.ts";
import type { Optimiser } from "../optimisers/optimiser.ts";
import { replayDispatch } from "../replay/dispatch.ts";
import { rolloutDispatch } from "../rollouts/dispatch.ts";
import { ceilingOf, judgesOf, reflectorOf, replayModelOf } from "../settings.ts";
import { type CycleResult, HISTORY, improve, LEDGER } from "./improve.ts";
import { modelCallsInRun } from "./run-counts.ts";
import type { CyclePlan, CycleStores, HeldCycle } from "./stores.ts";
import { relayIn, whileServed } from "./trained.ts";

const [RESULT, PROFILE] = ["result", "profile"];

function gatesFor({ max_cost_ratio, max_latency_ratio, required_gates }: LoopSettings): Gate[] {
  const gates = defaultGates(costGate({ maxRatio: max_cost_ratio }), latencyGate({ maxRatio: max_latency_ratio }));
  return gates.map((gate) => ({ ...gate, required: required_gates.some((name) => name === gate.name) }));
}

/** A search's runs never touch the holdout, so their scores may serve as rewards in training exports. */
const keepingScores = ({ cycles }: CycleStores, agent: string, { name, optimise }: Optimiser): Optimiser => ({
  name,
  optimise: (search) =>
    optimise({
      ...search,
      async evaluate(prompt, tasks, mode) {
        const campaign = await search.evaluate(prompt, tasks, mode);
        const scores = campaign.cells.flatMap(({ run, score }) =>
          run?.trajectory_id && score !== null ? [[run.trajectory_id, score] as const] : [],
        );
        await cycles.addRolloutScores(agent, new Map(scores));
        return campaign;
      },
    }),
});

/** Runs `improve` by replay or on the rollout queue. Called again for the same cycle, it repeats no work. */
export async function measure(
  stores: CycleStores,
  cycle: HeldCycle,
  plan: CyclePlan,
  signal: AbortSignal,
  onProgress: (progress: CycleProgress) => void,
): Promise<CycleResult> {
  const { id, agent } = cycle;
  // A cycle that was open during an upgrade lacks the newer settings.
  const [settings, { candidate, candidates }] = [LoopSettings.parse(plan.settings), plan];
  const [ofCycle, ofAgent] = [stores.cycles.storage("cycle", id, cycle), stores.cycles.storage("agent", agent, cycle)];
  // New history is held back until the result is stored: a cycle resumed between the two would take it for a past one's.
  const storage: LoopStorage = {
    get: (key) => (key === LEDGER || key === HISTORY ? ofAgent : ofCycle).get(key),
    set: (key, value) => (key === LEDGER ? ofAgent : ofCycle).set(key, value),
  };
  const [recordings, agent_model] = [new Recordings(stores, agent), replayModelOf(settings)];
  const dispatch = agent_model
    ? replayDispatch(
        recordings,
        { ...settings, agent_model, relayOf: relayIn(stores, plan) },
        await maskerFor(stores, agent),
        stores.usage,
      )
    : whileServed(
        stores,
        plan,
        rolloutDispatch(stores, { agent, campaignId: id, timeoutMs: settings.timeout_seconds * 1000 }),
      );
  const metered = (agent_model ? meteredRuns : meteredWorkerRuns)(stores.usage, id, dispatch);
  const reflector = candidate || candidates ? null : reflectorOf(settings, stores.usage);
  // Kept, so that a resumed search asks the same questions and finds their answers stored.
  const profile = reflector && ((await ofCycle.get<AgentProfile>(PROFILE)) ?? (await profileOf(recordings)));
  if (profile) await ofCycle.set(PROFILE, profile);

  const result =
    (await ofCycle.get<CycleResult>(RESULT)) ??
    (await improve({
      agent,
      dispatch: stores.armLessons.withLessons(agent, metered),
      callsInRun: agent_model ? modelCallsInRun(plan.splits.holdout) : 1,
      profile: profile ?? undefined,
      tasks: plan.splits,
      baseline: plan.baseline,
      candidate: candidate ?? undefined,
      candidates,
      optimiser: reflector ? keepingScores(stores, agent, gepa({ model: reflector })) : undefined,
      judges: judgesOf(settings, stores.usage),
      gates: gatesFor(settings),
      ...goalOptionsOf(plan.goal, settings),
      repeats: settings.repeats,
      concurrency: settings.concurrency,
      maxSearchRuns: settings.max_search_runs,
      ceiling: new Budget(await ceilingOf(stores.rules, settings), cycle.progress?.spent),
      seed: seedOf(id),
      storage,
      signal,
      onProgress,
    }));
  await ofCycle.set(RESULT, result);
  const history = await ofCycle.get(HISTORY);
  if (history) await ofAgent.set(HISTORY, history);
  return result;
}
