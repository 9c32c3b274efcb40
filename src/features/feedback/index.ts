import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { Feature } from "../feature.ts";
import { feedbackCommand } from "./commands/feedback.ts";
import { feedbackRoutes } from "./routes.ts";
import { type FeedbackStores, feedbackStore } from "./store.ts";

export const feedback = {
  stores: (engine) => ({ feedback: feedbackStore(engine) }),
  routes: feedbackRoutes,
  commands: [feedbackCommand],
} satisfies Feature<FeedbackStores & TrajectoryStores, FeedbackStores>;

export { feedbackFrom, giveFeedback } from "./give.ts";
export { correctionOf, isModelJudgement, MODEL_JUDGE, withRewards } from "./reward.ts";
export { addFeedback, type FeedbackStores, withdrawFeedback } from "./store.ts";
