import type { Goal } from "../../../api/verdicts.ts";
import { Refusal } from "../../../lib/errors.ts";
import { taskSplits } from "../../tasks/index.ts";
import { armOf } from "../campaigns/campaign.ts";
import { isLargeEnough } from "../gates/ledger.ts";
import { HOW_TO_SET_PRICE } from "../gates/saving.ts";
import { HOW_TO_SET_AGENT_MODEL, readLoopSettings } from "../settings.ts";
import { describeShortage } from "./notes.ts";
import { holdoutOf, requireReplayable, withChecks } from "./start.ts";
import type { CycleStores } from "./stores.ts";
import { withoutTasksTrainedOn } from "./trained.ts";

/** Refuses if no cycle could give a verdict on a model that is yet to be trained from `base`. */
export async function requireMeasurable(stores: CycleStores, agent: string, goal: Goal, base: string): Promise<void> {
  const settings = await readLoopSettings(stores.settings, agent);
  if (!settings.agent_model && !(await stores.rollouts.lastWorkerAt(agent)))
    throw new Refusal("conflict", `the agent's present model is needed to compare with; ${HOW_TO_SET_AGENT_MODEL}`);
  if (goal === "cheaper" && !Object.hasOwn(settings.prices, base))
    throw new Refusal("conflict", `${base} has no price, which the trained model would take; ${HOW_TO_SET_PRICE}`);

  const baseline = armOf((await stores.releases.active(agent)) ?? {});
  const unseen = await withoutTasksTrainedOn(stores, [baseline], await taskSplits(stores, agent));
  const splits = settings.judge ? unseen : withChecks(unseen);
  const plan = {
    baseline,
    baseline_digest: null,
    candidate: null,
    splits,
    settings,
    ...(goal === "cheaper" && { goal }),
  };
  await requireReplayable(stores, plan, [baseline]);
  const holdout = await holdoutOf(stores, agent, splits.holdout, plan.goal && settings.no_worse_margin);
  if (!isLargeEnough(holdout)) throw new Refusal("conflict", describeShortage(holdout));
}
