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
