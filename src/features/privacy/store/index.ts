import { policyStore } from "../../../storage/content-policies.ts";
import type { Engine } from "../../../storage/engine.ts";
import type { PrivacyStores } from "../stores.ts";
import { erasureStore } from "./erasure.ts";
import { rescreenRecords } from "./rescreen-records.ts";
import { rescreenTraces } from "./rescreen-traces.ts";

export const privacyStores = (engine: Engine): PrivacyStores => ({
  policies: policyStore(engine),
  erasure: erasureStore(engine),
  rescreen: {
    traces: (change, dryRun) => rescreenTraces(engine, change, dryRun),
    records: (treatmentOf, dryRun) => rescreenRecords(engine, treatmentOf, dryRun),
  },
});
