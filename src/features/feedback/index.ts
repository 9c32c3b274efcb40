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

export { giveFeedback } from "./give.ts";
export { correctionOf, withRewards } from "./reward.ts";
export type { FeedbackStores } from "./store.ts";
