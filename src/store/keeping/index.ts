import type { KeepingStores } from "../../keeping/stores.ts";
import type { Engine } from "../engine.ts";
import { erasureStore } from "./erasure.ts";
import { policyStore } from "./policies.ts";
import { rescreenRecords } from "./rescreen-records.ts";
import { rescreenTraces } from "./rescreen-traces.ts";

export const keepingStores = (engine: Engine): KeepingStores => ({
  policies: policyStore(engine),
  erasure: erasureStore(engine),
  rescreen: {
    traces: (change, dryRun) => rescreenTraces(engine, change, dryRun),
    records: (treatmentOf, dryRun) => rescreenRecords(engine, treatmentOf, dryRun),
  },
});
