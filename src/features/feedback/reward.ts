import { rewardOf } from "../../analysis/reward.ts";
import type { Feedback, Rewarded } from "../../api/feedback.ts";
import type { TurnIdentity } from "../../storage/feedback.ts";
import type { FeedbackStores } from "./store.ts";

/** Who gives the model judge's scores. */
export const MODEL_JUDGE = "service:judge";

export const isModelJudgement = ({ source, given_by }: Feedback): boolean =>
  source === "judge" && given_by === MODEL_JUDGE;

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
