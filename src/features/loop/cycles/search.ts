import type { Arm, Campaign } from "../../../api/campaigns.ts";
import type { Attempt } from "../../../api/cycles.ts";
import type { AgentProfile } from "../../../api/profile.ts";
import type { Splits } from "../../../api/tasks.ts";
import { seededRandom } from "../../../lib/random.ts";
import { messageOf } from "../../../lib/text.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { askerOf, type Bench, cached } from "../campaigns/bench.ts";
import { CeilingReached, isOutOfMeans } from "../campaigns/budget.ts";
import { type Progress, runArms } from "../campaigns/campaign.ts";
import type { Hindsight, Mode, Optimiser } from "../optimisers/optimiser.ts";

export interface SearchPlan {
  optimiser: Optimiser;
  baseline: Arm;
  splits: Splits;
  hindsight: Hindsight;
  profile: Partial<AgentProfile>;
  seed: number;
  maxRuns: number;
  onProgress(progress: Progress, attempts: Attempt[]): void;
}

export interface SearchResult {
  attempts: Attempt[];
  /** Every campaign of the search; none holds a holdout task. */
  campaigns: Campaign[];
}

export const withPrompt = (arm: Arm, text: string, mode: Mode = arm.prompt?.mode ?? "append"): Arm => ({
  ...arm,
  prompt: text === "" ? null : { text, mode },
});

/** Runs are counted whether or not they were stored, and model replies are stored, so a resumed search retraces its steps. */
export async function runSearch(bench: Bench, plan: SearchPlan): Promise<SearchResult> {
  const { baseline, splits, hindsight, seed, maxRuns } = plan;
  const result: SearchResult = { attempts: [], campaigns: [] };
  const evaluated = new Set<string>();
  const report = (pending = 0): void =>
    plan.onProgress(
      { done: evaluated.size * bench.repeats - pending, total: maxRuns, spent: { ...bench.budget.spent } },
      result.attempts,
    );
  let questions = 0;
  try {
    await plan.optimiser.optimise({
      prompt: baseline.prompt?.text ?? "",
      mode: baseline.prompt?.mode ?? "append",
      profile: plan.profile,
      train: splits.train,
      validation: splits.validation,
      hindsight,
      random: seededRandom(seed),
      canAfford: (tasks) => (evaluated.size + tasks) * bench.repeats <= maxRuns && !bench.budget.stopReason,
      async evaluate(prompt, tasks, mode) {
        const known = evaluated.size;
        for (const task of tasks) evaluated.add(hashOf([prompt, task.id]));
        const fresh = (evaluated.size - known) * bench.repeats;
        const [campaign] = await runArms(bench, [withPrompt(baseline, prompt, mode)], tasks, ({ done, total }) =>
          report(Math.min(fresh, total - done)),
        );
        result.campaigns.push(campaign);
        return campaign;
      },
      ask(model, messages) {
        const questionSeed = seedOf([seed, questions++]);
        return cached(bench, ["reply", model.fingerprint, messages, questionSeed], () =>
          askerOf(bench, questionSeed)(model, messages).catch((cause) => {
            if (isOutOfMeans(cause) || bench.signal?.aborted) throw cause;
            throw new Error(`the model ${model.name} did not answer: ${messageOf(cause)}`, { cause });
          }),
        );
      },
      record(attempt) {
        result.attempts.push(attempt);
        report();
      },
    });
  } catch (error) {
    if (!(error instanceof CeilingReached)) throw error;
  }
  return result;
}
