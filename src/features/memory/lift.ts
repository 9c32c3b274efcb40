// How conversations that were told lessons did against those that were not.

import { Lift, type LiftReport } from "../../api/memory.ts";
import { type Estimate, estimate } from "../../lib/statistics.ts";
import { DAY } from "../../lib/time.ts";
import type { Draw } from "./store/recalls.ts";
import type { MemoryStores } from "./stores.ts";

/** On each side. With fewer the interval spans nearly everything. */
const LEAST_CONVERSATIONS = 20;

export function liftOf(measure: Lift["measure"], draws: Draw[]): Lift {
  const side = (isHeldOut: boolean): Estimate | null =>
    estimate(draws.flatMap((draw) => (draw.holdout === isHeldOut ? (draw[measure] ?? []) : [])));
  const [served, holdout] = [side(false), side(true)];
  if (!served || !holdout || Math.min(served.n, holdout.n) < LEAST_CONVERSATIONS)
    return { measure, served, holdout, lift: null, verdict: "too_little_data" };
  // Newcombe's way of joining two intervals, which keeps them lopsided near 0 and 1.
  const mean = served.mean - holdout.mean;
  const low = mean - Math.hypot(served.mean - served.low, holdout.high - holdout.mean);
  const high = mean + Math.hypot(served.high - served.mean, holdout.mean - holdout.low);
  const verdict = low > 0 ? "better" : high < 0 ? "worse" : "inconclusive";
  return { measure, served, holdout, lift: { mean, low, high }, verdict };
}

export async function liftReport(stores: MemoryStores, agent: string, days: number): Promise<LiftReport> {
  const from = new Date(Date.now() - days * DAY);
  const [{ settings }, draws] = await Promise.all([
    stores.memorySettings.scope(agent),
    stores.recalls.draws(agent, from),
  ]);
  return {
    agent,
    from: from.toISOString(),
    holdout_rate: settings.holdout_rate,
    least_conversations: LEAST_CONVERSATIONS,
    measures: Lift.shape.measure.options.map((measure) => liftOf(measure, draws)),
  };
}
