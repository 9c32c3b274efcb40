// Fits a search to its budget, and picks the prompt that goes on to the holdout.
import type { Arm } from "../../../api/campaigns.ts";
import type { Attempt, NoCandidate } from "../../../api/cycles.ts";
import type { Task } from "../../../api/tasks.ts";
import { seedOf } from "../../../model/hash.ts";
import type { Bench } from "../campaigns/bench.ts";
import { runSearch, type SearchPlan, type SearchResult, withPrompt } from "./search.ts";

const SATURATED_SCORE = 0.98;
const MIN_VALIDATION = 10;
/** The baseline and three ideas. */
const VALIDATIONS = 4;

/** Mining keeps adding tasks, and validating on them all would soon leave no runs for ideas. */
function affordableSample(validation: Task[], runs: number): Task[] {
  const size = Math.max(MIN_VALIDATION, Math.floor(runs / VALIDATIONS));
  if (validation.length <= size) return validation;
  return validation.toSorted((a, b) => seedOf(a.id) - seedOf(b.id)).slice(0, size);
}

function describeSearch(attempts: Attempt[], score: string): string {
  const ideas = attempts.filter(({ prompt }) => prompt).length;
  if (ideas > 0) return `None of ${ideas} ideas beat the baseline's ${score} on the validation tasks.`;
  const advice =
    attempts.length > 0
      ? `The reflecting model wrote no usable prompt in ${attempts.length} tries, so name a stronger one.`
      : "The search reflected on nothing: it had too few runs, or no training task failed.";
  return `The baseline scores ${score} on the validation tasks. ${advice}`;
}

function winnerOf({ attempts }: SearchResult): Attempt | NoCandidate {
  const [baseline, ...others] = attempts;
  if (typeof baseline?.score !== "number")
    return {
      status: "not_scored",
      note: `The baseline was not measured: ${baseline?.rejected ?? "the ceiling was reached"}.`,
    };
  const [best] = others
    .filter(({ score }) => (score ?? 0) > (baseline.score ?? 0))
    .sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  if (best) return best;
  const score = baseline.score.toFixed(2);
  return baseline.score >= SATURATED_SCORE
    ? { status: "saturated", note: `The baseline already scores ${score} on the validation tasks. Add harder ones.` }
    : { status: "no_improvement", note: describeSearch(others, score) };
}

/** `search` is left out if none began. */
export async function bestPrompt(
  bench: Bench,
  plan: SearchPlan,
): Promise<{ search?: SearchResult } & (NoCandidate | { winner: Arm })> {
  const { splits, maxRuns } = plan;
  if (splits.train.length === 0 || splits.validation.length === 0)
    return { status: "too_few_tasks", note: "A search needs training and validation tasks. Add some." };
  const validation = affordableSample(splits.validation, maxRuns / bench.repeats);
  if (maxRuns < 2 * validation.length * bench.repeats) {
    const note = `The budget leaves the search ${Math.max(0, maxRuns)} runs, too few to validate the baseline and one idea. Raise it.`;
    return { status: "not_scored", note };
  }
  const search = await runSearch(bench, { ...plan, splits: { ...splits, validation } });
  const best = winnerOf(search);
  return "status" in best ? { search, ...best } : { search, winner: withPrompt(plan.baseline, best.prompt, best.mode) };
}
