import { atMost, type Row, shown } from "../table.ts";

/** One processor time over another, with both in seconds beside it. */
export const costRow = (measure: string, cost: number, baseline: number, most: number): Row =>
  atMost(`${measure} (${shown(cost)} s over ${shown(baseline)} s of processor time)`, cost / baseline, most, "×");
