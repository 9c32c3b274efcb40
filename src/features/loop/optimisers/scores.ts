import type { Campaign } from "../../../api/campaigns.ts";
import { meanOf } from "../../../lib/statistics.ts";
import type { Mode, Search } from "./optimiser.ts";

/** Scores by task, with repeats averaged. Tasks that were excluded or skipped are absent. */
export type TaskScores = Map<string, number>;

export interface Validated {
  generation: number;
  prompt: string;
  mode: Mode;
  mean: number;
  scores: TaskScores;
}

const MIN_COVERAGE = 0.8;

export function taskScores({ cells }: Campaign): TaskScores {
  const scored = Map.groupBy(
    cells.filter(({ score }) => score !== null),
    (cell) => cell.task_id,
  );
  return new Map([...scored].map(([id, ofTask]) => [id, meanOf(ofTask.flatMap(({ score }) => score ?? [])) ?? 0]));
}

/** Judged only on the tasks that both have. */
export function beats(child: TaskScores, parent: TaskScores): boolean {
  return [...child].reduce((lead, [id, score]) => lead + score - (parent.get(id) ?? score), 0) > 1e-9;
}

/** Scores a prompt on the validation tasks and records it. Undefined if it could not be scored. */
export async function validate(
  search: Search,
  generation: number,
  prompt: string,
  parent: number | null,
  mode = search.mode,
): Promise<Validated | undefined> {
  const campaign = await search.evaluate(prompt, search.validation, mode);
  const scores = taskScores(campaign);
  // With many tasks missing, a mean cannot be compared with another.
  const mean = scores.size >= campaign.tasks.length * MIN_COVERAGE ? meanOf([...scores.values()]) : null;
  const obstacle = campaign.cells.find(({ status }) => status !== "scored")?.reason;
  search.record({
    generation,
    prompt,
    mode,
    parent,
    score: mean,
    rejected: mean === null ? `too few of its runs could be scored: ${obstacle}` : null,
  });
  return mean === null ? undefined : { generation, prompt, mode, mean, scores };
}
