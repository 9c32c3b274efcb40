import type { Cycle } from "../../../api/cycles.ts";
import type { Splits } from "../../../api/tasks.ts";
import { Refusal } from "../../../lib/errors.ts";
import { newId } from "../../../lib/ids.ts";
import { requireVisible } from "../../../model/caller.ts";
import { hashOf } from "../../../model/hash.ts";
import { SPLITS } from "../../../model/tasks.ts";
import { activeOf, requireRelease } from "../../releases/index.ts";
import { taskSplits } from "../../tasks/index.ts";
import { armOf } from "../campaigns/campaign.ts";
import { HOW_TO_SET_MODEL, readLoopSettings } from "../settings.ts";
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
  const active = await activeOf(releases, await releases.pointer(agent));
  const release = releaseId === undefined ? null : await requireRelease(releases, releaseId, agent);
  if (release && release.digest === active?.digest)
    throw new Refusal("conflict", "that content is the active release, and so the baseline");
  if (!release && !settings.model)
    throw new Refusal("conflict", `a search needs a reflecting model; ${HOW_TO_SET_MODEL}`);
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
  const started = { id: newId("cyc"), agent, started_by: actor, started_at: new Date().toISOString() };
  const evidence = hashOf(plan);
  const cycle = await cycles.open(
    { ...started, evidence, progress: null, ended_at: null, ending: null },
    plan,
    opening,
  );
  if (plan.candidate && cycle.evidence !== evidence)
    throw new Refusal("conflict", `cycle ${cycle.id} is still open; let it end, or cancel it`);
  return cycle;
}

export async function requireCycle({ cycles }: CycleStores, id: string, agent: string | null = null): Promise<Cycle> {
  return requireVisible(await cycles.get(id), agent, "cycle");
}

/** Whoever runs the cycle notices when it next renews its lease. */
export async function cancelCycle(stores: CycleStores, { id }: Cycle, actor: string): Promise<Cycle> {
  await stores.cycles.end(id, { status: "cancelled", note: `Cancelled by ${actor}.`, release_id: null, result: null });
  return requireCycle(stores, id);
}
