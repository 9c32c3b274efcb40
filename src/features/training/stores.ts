import type { ExportStores } from "../datasets/index.ts";
import type { CycleStores } from "../loop/index.ts";
import type { Relay } from "./relay.ts";
import type { TrainingStore } from "./store.ts";

export interface TrainingStores extends CycleStores, ExportStores {
  trainings: TrainingStore;
  relay: Relay;
}
