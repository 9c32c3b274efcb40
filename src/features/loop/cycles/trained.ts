// What differs in a cycle for a model that was trained.

import type { Arm } from "../../../api/campaigns.ts";
import type { LoopSettings } from "../../../api/loop-settings.ts";
import type { Splits } from "../../../api/tasks.ts";
import type { Dispatch } from "../campaigns/bench.ts";
import type { ReplayOptions } from "../replay/dispatch.ts";
import type { CyclePlan, CycleStores } from "./stores.ts";

/** The training whose trainer serves the candidate, and the model that it started from. */
export interface Trained {
  id: string;
  base: string;
}

const weightsOf = (model: Arm["model"] | undefined): string | undefined =>
  model && "base_url" in model ? model.weights_digest : undefined;

/** A task that a model learned from would flatter it, whichever arm it is. */
export async function withoutTasksTrainedOn({ ledger }: CycleStores, arms: Arm[], splits: Splits): Promise<Splits> {
  let { validation, holdout } = splits;
  for (const digest of new Set(arms.flatMap(({ model }) => weightsOf(model) ?? []))) {
    const wasSeen = await ledger.seenBy(digest);
    validation = validation.filter((task) => !wasSeen(task));
    holdout = holdout.filter((task) => !wasSeen(task));
  }
  return { ...splits, validation, holdout };
}

/** Nobody can price it beforehand, as its name holds its digest. It costs as much to run as its base. */
export function pricedAsBase(settings: LoopSettings, model: Arm["model"] | undefined, base: string): LoopSettings {
  const price = Object.hasOwn(settings.prices, base) ? settings.prices[base] : undefined;
  return model && price ? { ...settings, prices: { [model.name]: price, ...settings.prices } } : settings;
}

export const relayIn =
  ({ relay }: CycleStores, { training_id, candidate }: CyclePlan): ReplayOptions["relayOf"] =>
  (model) =>
    training_id && weightsOf(model) === weightsOf(candidate?.model) ? relay.fetchFor(training_id) : undefined;

/** Workers call the trainer's server themselves, so they get no runs while it is away. */
export const whileServed =
  ({ relay }: CycleStores, { training_id }: CyclePlan, dispatch: Dispatch): Dispatch =>
  async (cell) => {
    if (training_id) await relay.untilServed(training_id, cell.signal);
    return dispatch(cell);
  };
