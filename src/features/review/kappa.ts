import type { Counts, JudgeAgreement } from "../../api/review.ts";
import { Z_95 } from "../../lib/statistics.ts";

/** Without it, a table with an empty cell would claim a certainty that it lacks. */
const ADDED_TO_CELLS = 0.5;

/** With the large-sample standard error of Fleiss, Cohen and Everitt. */
function estimate(counts: Counts, added: number): { value: number; error: number } {
  const total = Object.values(counts).reduce((sum, count) => sum + count + added, 0);
  const share = (count: number): number => (count + added) / total;
  const [good, bad] = [share(counts.both_good), share(counts.both_bad)];
  const [onlyPerson, onlyJudge] = [share(counts.only_person_good), share(counts.only_judge_good)];
  const [person, judge] = [good + onlyPerson, good + onlyJudge];
  const chance = person * judge + (1 - person) * (1 - judge);
  const value = (good + bad - chance) / (1 - chance);
  const rest = 1 - value;
  const agreeing = good * (1 - (person + judge) * rest) ** 2 + bad * (1 - (2 - person - judge) * rest) ** 2;
  const differing = rest ** 2 * (onlyPerson * (judge + 1 - person) ** 2 + onlyJudge * (person + 1 - judge) ** 2);
  const variance = (agreeing + differing - (value - chance * rest) ** 2) / (total * (1 - chance) ** 2);
  return { value, error: Math.sqrt(Math.max(0, variance)) };
}

/** Cohen's kappa and its 95% interval. People must have given both verdicts. */
export function kappaOf(counts: Counts): NonNullable<JudgeAgreement["kappa"]> {
  const [{ value }, smoothed] = [estimate(counts, 0), estimate(counts, ADDED_TO_CELLS)];
  const reach = Z_95 * smoothed.error;
  return {
    value,
    low: Math.max(-1, Math.min(value, smoothed.value - reach)),
    high: Math.min(1, Math.max(value, smoothed.value + reach)),
  };
}
