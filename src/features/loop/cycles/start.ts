import type { Cycle } from "../../../api/cycles.ts";
import type { Splits } from "../../../api/tasks.ts";
import { Refusal } from "../../../lib/errors.ts";
import { requireVisible } from "../../../model/caller.ts";
import { hashOf } from "../../../model/hash.ts";
import { SPLITS } from "../../../model/tasks.ts";
import { requireRelease } from "../../releases/index.ts";
import { taskSplits } from "../../tasks/index.ts";
import { armOf } from "../campaigns/campaign.ts";
import { endpointFor } from "../replay/dispatch.ts";
import { HOW_TO_SET_AGENT_MODEL, readLoopSettings, reflectorOf, replayModelOf } from "../settings.ts";
import type { CyclePlan, CycleStores, Opening } from "./stores.ts";

/** Without a model judge, only tasks with checks can be scored, unless none has any and the workers verify. */
function withChecks(splits: Splits): Splits {
  const checked = SPLITS.map((split) => [split, splits[split].filter((task) => task.expect)] as const);
  return checked.some(([, tasks]) => tasks.length > 0) ? (Object.fromEntries(checked) as Splits) : splits;
}

/** With `releaseId` the cycle measures that release; without, it searches for a better prompt. */
export async function planCycle(stores: CycleStores, agent: string, releaseId?: string): Promise<CyclePlan> {
  const { releases } = stores;
  const settings = await readLoopSettings(stores.settings, agent);
  const active = await releases.active(agent);
  const release = releaseId === undefined ? null : await requireRelease(releases, releaseId, agent);
  if (release && release.digest === active?.digest)
    throw new Refusal("conflict", "that content is the active release, and so the baseline");
  if (!release && !reflectorOf(settings))
    throw new Refusal("conflict", `a search needs a model, such as the agent's own; ${HOW_TO_SET_AGENT_MODEL}`);
  const agent_model = replayModelOf(settings);
  for (const arm of [active, release]) {
    const endpoint = agent_model && endpointFor({ ...settings, agent_model }, arm?.model ?? null);
    if (typeof endpoint === "string") throw new Refusal("conflict", endpoint);
  }
  const splits = await taskSplits(stores, agent);
  if (release?.lessons_digest) {
    const fair = await stores.armLessons.withoutSourcesOf(release.lessons_digest, await stores.tasks.list(agent));
    const ids = new Set(fair.map(({ id }) => id));
    splits.holdout = splits.holdout.filter(({ id }) => ids.has(id));
  }
  return {
    baseline: armOf(active ?? {}),
    baseline_digest: active?.digest ?? null,
    candidate: release && { ...armOf(release), release_id: release.id },
    splits: settings.judge ? splits : withChecks(splits),
    settings,
  };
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
  if (plan.candidate && cycle.evidence !== hashOf(plan))
    throw new Refusal("conflict", `cycle ${cycle.id} is still open; let it end, or cancel it`);
  return cycle;
}

export async function requireCycle({ cycles }: CycleStores, id: string, agent: string | null = null): Promise<Cycle> {
  return requireVisible(await cycles.get(id), agent, "cycle");
}
