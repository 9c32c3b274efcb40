import type { Arm } from "../../../api/campaigns.ts";
import type { Cycle, CycleRequest } from "../../../api/cycles.ts";
import type { Splits, Task } from "../../../api/tasks.ts";
import { invalidField, Refusal } from "../../../lib/errors.ts";
import { requireVisible } from "../../../model/caller.ts";
import { hashOf } from "../../../model/hash.ts";
import type { ServedRelease } from "../../../model/release.ts";
import { SPLITS } from "../../../model/tasks.ts";
import { requireRelease } from "../../releases/index.ts";
import { taskSplits } from "../../tasks/index.ts";
import { costOf } from "../campaigns/budget.ts";
import { armOf } from "../campaigns/campaign.ts";
import { providerAt } from "../chat-client.ts";
import { type HoldoutPlan, type LedgerEntry, planHoldout } from "../gates/ledger.ts";
import { HOW_TO_SET_PRICE } from "../gates/saving.ts";
import { endpointFor } from "../replay/dispatch.ts";
import { ceilingOf, HOW_TO_SET_AGENT_MODEL, readLoopSettings, reflectorOf, replayModelOf } from "../settings.ts";
import { DEFAULT_ALPHA, LEDGER } from "./improve.ts";
import type { CyclePlan, CycleStores, Opening } from "./stores.ts";
import { pricedAsBase, relayIn, type Trained, withoutTasksTrainedOn } from "./trained.ts";

/** Without a model judge, only tasks with checks can be scored, unless none has any and the workers verify. */
export function withChecks(splits: Splits): Splits {
  const checked = SPLITS.map((split) => [split, splits[split].filter((task) => task.expect)] as const);
  return checked.some(([, tasks]) => tasks.length > 0) ? (Object.fromEntries(checked) as Splits) : splits;
}

/** A task that a candidate learned from would flatter it, on validation as on the holdout. */
async function withoutTasksLearnedFrom(
  stores: CycleStores,
  { agent, lessons_digest }: ServedRelease,
  splits: Splits,
): Promise<Splits> {
  if (!lessons_digest) return splits;
  const fair = await stores.armLessons.withoutSourcesOf(lessons_digest, await stores.tasks.list(agent));
  const ids = new Set(fair.map(({ id }) => id));
  const isFair = ({ id }: Task): boolean => ids.has(id);
  return { ...splits, validation: splits.validation.filter(isFair), holdout: splits.holdout.filter(isFair) };
}

/** Refuses what replay could not call, or not price when that is the point, before any of the holdout is spent. */
export async function requireReplayable(stores: CycleStores, plan: CyclePlan, arms: Arm[]): Promise<void> {
  const { settings, goal } = plan;
  const agent_model = replayModelOf(settings);
  if (!agent_model) return;
  const ceiling = await ceilingOf(stores.rules, settings);
  for (const arm of arms) {
    const endpoint = endpointFor(
      { ...settings, agent_model, relayOf: relayIn(stores, plan) },
      arm.model,
      stores.project,
    );
    if (typeof endpoint === "string") throw new Refusal("conflict", endpoint);
    const { model, baseUrl } = endpoint;
    const call = { model, provider: providerAt(baseUrl), usage: { input_tokens: 1, output_tokens: 1 } };
    if (goal === "cheaper" && costOf(call, ceiling) === null)
      throw new Refusal("conflict", `${model} has no price, so no saving can be shown; ${HOW_TO_SET_PRICE}`);
  }
}

/** The releases that are asked for. Of several with the same content, the first stands for all. */
async function contendersOf(
  { releases }: CycleStores,
  agent: string,
  { candidate, candidates }: CycleRequest,
): Promise<ServedRelease[]> {
  if (candidate !== undefined && candidates) throw invalidField("candidates", "give these or candidate, not both");
  const ids = candidates ?? (candidate === undefined ? [] : [candidate]);
  const asked = await Promise.all(ids.map((id) => requireRelease(releases, id, agent)));
  return asked.filter((release) => release === asked.find(({ digest }) => digest === release.digest));
}

/** A cycle searches for a better prompt, measures one candidate, or has a tournament of several. */
export async function planCycle(
  stores: CycleStores,
  agent: string,
  request: CycleRequest = {},
  trained?: Trained,
): Promise<CyclePlan> {
  const { goal } = request;
  const settings = await readLoopSettings(stores.settings, agent);
  const active = await stores.releases.active(agent);
  const contenders = await contendersOf(stores, agent, request);
  const [first, second] = contenders;
  const same = contenders.find(({ digest }) => digest === active?.digest);
  if (same) throw new Refusal("conflict", `the content of ${same.id} is the active release, and so the baseline`);
  if (!first && goal === "cheaper") throw invalidField("goal", "cheaper needs a candidate to measure");
  if (!first && !reflectorOf(settings, stores.usage))
    throw new Refusal("conflict", `a search needs a model, such as the agent's own; ${HOW_TO_SET_AGENT_MODEL}`);
  let splits = await taskSplits(stores, agent);
  for (const contender of contenders) splits = await withoutTasksLearnedFrom(stores, contender, splits);
  splits = await withoutTasksTrainedOn(stores, [armOf(active ?? {}), ...contenders], splits);
  const plan: CyclePlan = {
    baseline: armOf(active ?? {}),
    baseline_digest: active?.digest ?? null,
    candidate: first && !second ? { ...armOf(first), release_id: first.id } : null,
    ...(second && { candidates: contenders.map((release) => ({ ...armOf(release), id: release.id })) }),
    ...(goal === "cheaper" && { goal }),
    splits: settings.judge ? splits : withChecks(splits),
    settings,
    ...(trained && { training_id: trained.id, settings: pricedAsBase(settings, first?.model, trained.base) }),
  };
  await requireReplayable(stores, plan, [plan.baseline, ...contenders]);
  return plan;
}

/** What these tasks could show for the agent's next candidate. */
export async function holdoutOf(
  { cycles }: CycleStores,
  agent: string,
  tasks: Task[],
  margin?: number,
): Promise<HoldoutPlan> {
  const ledger = (await cycles.storage("agent", agent).get<LedgerEntry[]>(LEDGER)) ?? [];
  return planHoldout(tasks, ledger, DEFAULT_ALPHA, margin);
}

/** Returns the agent's open cycle instead, if it has one, unless that would pass for measuring the plan's release. */
export async function openCycle(
  { cycles }: CycleStores,
  agent: string,
  plan: CyclePlan,
  actor: string,
  opening?: Opening,
): Promise<Cycle> {
  const cycle = await cycles.open(agent, plan, actor, opening);
  if ((plan.candidate || plan.candidates) && cycle.evidence !== hashOf(plan))
    throw new Refusal("conflict", `cycle ${cycle.id} is still open; let it end, or cancel it`);
  return cycle;
}

export async function requireCycle({ cycles }: CycleStores, id: string, agent: string | null = null): Promise<Cycle> {
  return requireVisible(await cycles.get(id), agent, "cycle");
}
