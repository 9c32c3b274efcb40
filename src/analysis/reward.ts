import { type Feedback, type Reward, SOURCES } from "../api/feedback.ts";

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
