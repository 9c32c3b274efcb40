import { type Feedback, type Reward, type Rewarded, SOURCES } from "../../api/feedback.ts";
import type { TurnIdentity } from "../../storage/feedback.ts";
import type { FeedbackStores } from "./store.ts";

/** An answer that had to be corrected was wrong, unless its giver says how wrong. */
const scoreIn = ({ score, correction }: Feedback): number | null => score ?? (correction === null ? null : 0);

/** A source's last word counts. Each named verification or judgement has its own, and the lowest decides. */
export function rewardOf(oldestFirst: Feedback[]): Reward {
  for (const source of SOURCES) {
    const lastWords = new Map<string | null, number>();
    for (const feedback of oldestFirst) {
      const score = feedback.source === source ? scoreIn(feedback) : null;
      if (score !== null) lastWords.set(source === "verification" || source === "judge" ? feedback.name : null, score);
    }
    if (lastWords.size > 0)
      return { reward: lastWords.values().reduce((a, b) => Math.min(a, b)), reward_source: source };
  }
  return { reward: null, reward_source: null };
}

/** The last correction given, if any. */
export const correctionOf = (oldestFirst: Feedback[]): string | null =>
  oldestFirst.findLast(({ correction }) => correction !== null)?.correction ?? null;

/** Turn summaries or trajectories, in their order, each with its feedback and the reward that follows. */
export async function withRewards<T extends TurnIdentity>(stores: FeedbackStores, turns: T[]): Promise<Rewarded<T>[]> {
  const byTurn = await stores.feedback.ofTurns(turns);
  return turns.map((turn) => {
    const feedback = byTurn.get(turn.id) ?? [];
    return { ...turn, ...rewardOf(feedback), feedback };
  });
}
