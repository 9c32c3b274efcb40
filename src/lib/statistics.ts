import { seededRandom } from "./random.ts";

export type Comparison = "pass" | "regressed" | "inconclusive";

export interface Estimate {
  mean: number;
  /** A 95% interval for the mean. */
  low: number;
  high: number;
  n: number;
}

const BETS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
export const Z_95 = 1.96;

export const meanOf = (values: number[]): number | null =>
  values.length === 0 ? null : values.reduce((sum, value) => sum + value, 0) / values.length;

/** The e-value after each delta: the mean wealth of gamblers who each stake a fixed share on the candidate. */
function eValues(deltas: number[]): number[] {
  const logWealth = BETS.map(() => 0);
  return deltas.map((delta) => {
    let total = 0;
    for (const [index, bet] of BETS.entries()) {
      logWealth[index] = (logWealth[index] ?? 0) + Math.log1p(bet * delta);
      total += Math.exp(logWealth[index]);
    }
    return Math.min(total / BETS.length, Number.MAX_VALUE);
  });
}

export function assertAlpha(alpha: number): void {
  if (!(alpha > 0 && alpha < 1)) throw new RangeError(`alpha must lie between 0 and 1, not ${alpha}`);
}

/**
 * Compares two arms from one delta for each independent task: candidate minus baseline, from -1 to 1.
 * It may be called after every task: the chance that a candidate which is no better ever passes stays under `alpha`.
 * `eValue` is the evidence that the candidate is better; it passes at `1 / alpha`.
 */
export function comparePaired(deltas: number[], alpha: number): { verdict: Comparison; eValue: number } {
  assertAlpha(alpha);
  const outside = deltas.findIndex((delta) => typeof delta !== "number" || !(Math.abs(delta) <= 1));
  if (outside >= 0)
    throw new RangeError(`each delta must lie from -1 to 1, and number ${outside + 1} is ${deltas[outside]}`);
  const eValue = eValues(deltas).at(-1) ?? 1;
  const against = eValues(deltas.map((delta) => -delta)).at(-1) ?? 1;
  if (Math.max(eValue, against) < 1 / alpha) return { verdict: "inconclusive", eValue };
  return { verdict: eValue >= against ? "pass" : "regressed", eValue };
}

/** The most evidence that was ever in hand, had the deltas been checked one by one. */
export const peakEValue = (deltas: number[]): number =>
  eValues(deltas).reduce((most, value) => Math.max(most, value), 1);

/** Two made-up observations at each end of the range keep the interval honest when all values agree. */
export function estimate(values: number[], [least, most] = [0, 1]): Estimate | null {
  const mean = meanOf(values);
  if (mean === null) return null;
  const padded = [...values, least, least, most, most];
  const centre = meanOf(padded) ?? mean;
  const margin = Z_95 * Math.sqrt((meanOf(padded.map((value) => (value - centre) ** 2)) ?? 0) / padded.length);
  const [low, high] = [Math.min(mean, centre - margin), Math.max(mean, centre + margin)];
  return { mean, low: Math.max(least, low), high: Math.min(most, high), n: values.length };
}

const POWER = 0.8;
const ASSUMED_DISAGREEMENT = 0.3;
const SIMULATIONS = 200;
const GAIN_STEPS = 50;

/**
 * The smallest true gain that `tasks` pass-or-fail tasks would show four times in five, if the arms disagreed on
 * 30% of them (or on as many as the gain needs). Null when even winning every task would not pass.
 */
export function detectableGain(tasks: number, alpha: number): number | null {
  const isDetected = (gain: number): boolean => {
    const random = seededRandom(tasks);
    const disagreement = Math.max(ASSUMED_DISAGREEMENT, gain);
    const draw = (): number => {
      const roll = random();
      return roll >= disagreement ? 0 : roll < (disagreement + gain) / 2 ? 1 : -1;
    };
    const passes = Array.from({ length: SIMULATIONS }, () =>
      Number(peakEValue(Array.from({ length: tasks }, draw)) >= 1 / alpha),
    );
    return (meanOf(passes) ?? 0) >= POWER;
  };
  if (!isDetected(1)) return null;
  let [missed, detected] = [0, GAIN_STEPS];
  while (detected - missed > 1) {
    const middle = Math.floor((missed + detected) / 2);
    if (isDetected(middle / GAIN_STEPS)) detected = middle;
    else missed = middle;
  }
  return detected / GAIN_STEPS;
}

/**
 * The most evidence ever in hand that the mean delta is above `-margin`: a test of non-inferiority. Shifted so, a
 * candidate at the margin is a fair bet, and the scale keeps a total loss from costing more than the stake.
 */
export const evidenceWithin = (deltas: number[], margin: number): number =>
  peakEValue(deltas.map((delta) => (delta + margin) / (1 - margin)));

/** The evidence, after all deltas, that their mean is below `-margin`. */
export const evidenceBeyond = (deltas: number[], margin: number): number =>
  eValues(deltas.map((delta) => -(delta + margin) / (1 + margin))).at(-1) ?? 1;

/** The fewest tasks on which a candidate that ties each of them is shown to be within `margin`. */
export function tasksToShowWithin(margin: number, alpha: number): number {
  const gain = margin / (1 - margin);
  const enough = Math.ceil(Math.log(BETS.length / alpha) / Math.log1p(Math.max(...BETS) * gain));
  return eValues(Array(enough).fill(gain)).findIndex((value) => value >= 1 / alpha) + 1;
}

/** How often an equal candidate is shown to be within `margin`, if the arms disagree on a tenth of pass-or-fail tasks. */
export function chanceToShowWithin(tasks: number, margin: number, alpha: number): number {
  const random = seededRandom(tasks);
  const draw = (): number => (random() >= 0.1 ? 0 : random() < 0.5 ? 1 : -1);
  const passes = Array.from({ length: SIMULATIONS }, () =>
    Number(evidenceWithin(Array.from({ length: tasks }, draw), margin) >= 1 / alpha),
  );
  return meanOf(passes) ?? 0;
}
