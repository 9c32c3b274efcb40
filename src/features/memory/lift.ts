// How conversations that were told lessons did against those that were not.

import { type Estimate, estimate } from "../../lib/statistics.ts";
import { DAY } from "../../lib/time.ts";
import type { Draw, MemoryStores } from "./stores.ts";

export const MEASURES = ["reward", "answered", "no_failed_call"] as const;
export const DEFAULT_LIFT_DAYS = 30;
/** On each side. With fewer the interval spans nearly everything. */
const LEAST_CONVERSATIONS = 20;

export interface Lift {
  measure: (typeof MEASURES)[number];
  /** `n` counts conversations, since the turns of one are not independent. Null without any. */
  served: Estimate | null;
  holdout: Estimate | null;
  /** Served minus holdout, with a 95% interval. Null with too little data. */
  lift: Omit<Estimate, "n"> | null;
  verdict: "better" | "worse" | "inconclusive" | "too_little_data";
}

export interface LiftReport {
  agent: string;
  from: string;
  holdout_rate: number;
  least_conversations: number;
  measures: Lift[];
}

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
    measures: MEASURES.map((measure) => liftOf(measure, draws)),
  };
}
