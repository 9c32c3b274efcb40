import type { Feature } from "../feature.ts";
import { modelCommand } from "./commands/model.ts";
import { trainCommand } from "./commands/train.ts";
import { relay } from "./relay.ts";
import { trainingRoutes } from "./routes.ts";
import { trainingStore } from "./store.ts";
import type { TrainingStores } from "./stores.ts";

export const training = {
  stores: (engine) => ({ trainings: trainingStore(engine), relay: relay(engine) }),
  routes: trainingRoutes,
  commands: [trainCommand, modelCommand],
} satisfies Feature<TrainingStores, Pick<TrainingStores, "trainings" | "relay">>;

export { cancelTraining } from "./lifecycle.ts";
export { trainingStore } from "./store.ts";
export { TRAINER, trainingPython } from "./trainer/environment.ts";
export { serveModel, urlOf } from "./trainer/model-server.ts";
