import { jobQueue } from "../../storage/jobs.ts";
import type { Feature } from "../feature.ts";
import { reviewCommand } from "./commands/review.ts";
import { labelledJudge } from "./judge-labelled.ts";
import { JUDGING, labelStore } from "./label-store.ts";
import { queueStore } from "./queue-store.ts";
import { reviewRoutes } from "./routes.ts";
import type { ReviewNeeds, ReviewStores } from "./stores.ts";

const SWEEP_MS = 60_000;

export const review = {
  stores: (engine) => ({
    reviewQueues: queueStore(engine),
    reviewLabels: labelStore(engine),
    reviewJudging: jobQueue(JUDGING, engine.writer, engine.reader),
  }),
  routes: reviewRoutes,
  commands: [reviewCommand],
  jobs: ({ store, log }) => [
    labelledJudge(store, log),
    {
      task: "remove empty review queues",
      step: () => store.reviewQueues.removeEmpty().then(() => SWEEP_MS),
      retryMs: SWEEP_MS,
    },
  ],
} satisfies Feature<ReviewNeeds, ReviewStores>;

export { kappaOf } from "./kappa.ts";
