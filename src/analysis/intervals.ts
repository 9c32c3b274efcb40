// 95% intervals for figures of production turns. Turns of one conversation are alike, so conversations are the samples.
import type { Difference, Interval } from "../api/slices.ts";

/** Sums over conversations, each of which adds `y` from `n` things, such as 2 failures from 9 calls. */
export type Moments = Record<"groups" | "n" | "y" | "nn" | "yn" | "yy", number>;

const Z = 1.96;
/** Fewer say next to nothing about the spread of a mean. */
const MIN_GROUPS = 5;

function varianceOf({ groups, n, y, nn, yn, yy }: Moments): number {
  const mean = y / n;
  return groups < 2 ? 0 : ((Math.max(0, yy - 2 * mean * yn + mean * mean * nn) / (n * n)) * groups) / (groups - 1);
}

/** Student's t, within 1% from four degrees of freedom. */
const tOf = (freedom: number): number => Z + 2.37 / freedom + 3.4 / freedom ** 2;

/** For values from 0 to 1: Wilson's interval, on as many independent values as these are worth. */
export function intervalOfShare(moments: Moments): Interval {
  const { groups, n, y } = moments;
  if (n === 0) return { value: null, low: null, high: null, n };
  const [value, variance] = [y / n, varianceOf(moments)];
  const hasSpread = groups >= MIN_GROUPS && value > 0 && value < 1;
  const worth = hasSpread ? Math.min(n, ((value * (1 - value)) / variance) * (Z / tOf(groups - 1)) ** 2) : groups;
  const pull = Z ** 2 / worth;
  const centre = (value + pull / 2) / (1 + pull);
  const margin = (Z * Math.sqrt((value * (1 - value) + pull / 4) / worth)) / (1 + pull);
  return { value, low: value === 0 ? 0 : centre - margin, high: value === 1 ? 1 : centre + margin, n };
}

/** For values that are never negative. */
export function intervalOfMean(moments: Moments): Interval {
  const { groups, n, y } = moments;
  const value = n === 0 ? null : y / n;
  if (value === null || groups < MIN_GROUPS) return { value, low: null, high: null, n };
  // Equal values still differ by the rounding of their sums.
  const margin = Math.max(tOf(groups - 1) * Math.sqrt(varianceOf(moments)), value * 1e-9);
  return { value, low: Math.max(0, value - margin), high: value + margin, n };
}

/** `b` less `a`, with an interval made from theirs as Newcombe does. */
export function differenceOf(a: Interval, b: Interval): Difference {
  if (a.value === null || b.value === null) return { value: null, low: null, high: null, verdict: "unclear" };
  const value = b.value - a.value;
  if (a.low === null || a.high === null || b.low === null || b.high === null)
    return { value, low: null, high: null, verdict: "unclear" };
  const low = value - Math.hypot(b.value - b.low, a.high - a.value);
  const high = value + Math.hypot(b.high - b.value, a.value - a.low);
  return { value, low, high, verdict: low > 0 ? "higher" : high < 0 ? "lower" : "unclear" };
}
