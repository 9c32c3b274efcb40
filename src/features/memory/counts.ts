// What the turns that a lesson took part in say about it.
import type { LessonCounts } from "../../api/lessons.ts";
import type { Recall } from "../../api/memory.ts";
import type { AgentCounts } from "../../storage/memory-tables.ts";

/** A reward below this means that the task was not solved. */
export const SOLVED = 0.5;
export const NO_COUNTS: LessonCounts = { turns: 0, helpful: 0, harmful: 0 };

export const sumOf = (counts: LessonCounts[]): LessonCounts =>
  counts.reduce(
    (sum, { turns, helpful, harmful }) => ({
      turns: sum.turns + turns,
      helpful: sum.helpful + helpful,
      harmful: sum.harmful + harmful,
    }),
    NO_COUNTS,
  );

function countsOf(recalls: Recall[], sign: 1 | -1): AgentCounts[] {
  const counts = new Map<string, AgentCounts>();
  // In a fixed order, so that where a turn's recalls disagree the one that counted is also the one taken back.
  for (const { agent, holdout, lesson_ids, turn } of recalls.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
    if (holdout || !turn) continue;
    const { trajectory_id, reward } = turn;
    const [helpful, harmful] = reward === null ? [0, 0] : reward >= SOLVED ? [sign, 0] : [0, sign];
    for (const lesson_id of lesson_ids)
      counts.set(`${lesson_id} ${trajectory_id}`, { lesson_id, agent, turns: sign, helpful, harmful });
  }
  return [...counts.values()];
}

/** What to add to the counts when all the recalls of some turns go from `before` to `after`. */
export function countChanges(before: Recall[], after: Recall[]): AgentCounts[] {
  const counts = [...countsOf(before, -1), ...countsOf(after, 1)];
  return [...Map.groupBy(counts, ({ lesson_id, agent }) => `${lesson_id} ${agent}`).values()]
    .flatMap(([first, ...rest]) => (first ? { ...first, ...sumOf([first, ...rest]) } : []))
    .filter(({ turns, helpful, harmful }) => turns !== 0 || helpful !== 0 || harmful !== 0);
}

/** Scales a lesson's rank, from 0.5 to 1.5. Two made-up turns of each sort keep a few votes from deciding. */
export const weightOf = ({ helpful, harmful }: LessonCounts): number => 0.5 + (helpful + 2) / (helpful + harmful + 4);

export const LEAST_HARMFUL_TO_RETIRE = 5;

/** True when harmful turns outnumber helpful ones by two standard errors of an even split. */
export const shouldRetire = ({ helpful, harmful }: LessonCounts): boolean =>
  harmful >= LEAST_HARMFUL_TO_RETIRE && harmful - helpful >= 2 * Math.sqrt(harmful + helpful);
