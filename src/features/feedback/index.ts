import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { feedbackCommand } from "./commands/feedback.ts";
import { feedbackRoutes } from "./routes.ts";
import { feedbackStore } from "./store.ts";

export const feedback: Feature<Store> = {
  stores: (engine) => ({ feedback: feedbackStore(engine) }),
  routes(app, context) {
    feedbackRoutes(app, context as Context);
  },
  commands: [feedbackCommand],
};

export { describeEvaluation, type Feedback, type FeedbackStores, type StoredFeedback } from "./feedback.ts";
export { FeedbackInput, giveFeedback } from "./give.ts";
export { findRewardedTurn, listRewardedTurns } from "./queries.ts";
export { correctionOf, type Reward, type Rewarded, rewardOf, withRewards } from "./reward.ts";
export { feedbackStore, TURN_ID } from "./store.ts";
