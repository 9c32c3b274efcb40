import type { Metered } from "../../model/usage.ts";
import type { Feature } from "../feature.ts";
import { exportCommand } from "./commands/export.ts";
import { importCommand } from "./commands/import.ts";
import { reportCommand } from "./commands/report.ts";
import type { ExportStores } from "./export/samples.ts";
import { datasetRoutes } from "./routes.ts";

export const datasets = {
  routes: datasetRoutes,
  commands: [reportCommand, importCommand, exportCommand],
} satisfies Feature<ExportStores & Metered>;

export { messagesOf, toolsOf } from "./export/chat.ts";
export { GOOD_REWARD, type Sample, type Screen, withoutAnswer } from "./export/format.ts";
export { holdoutOf } from "./export/holdout.ts";
export type { Round } from "./export/rounds.ts";
export { type ExportStores, samplesOf } from "./export/samples.ts";
export { deliverTo } from "./import/deliver.ts";
export { importPaths } from "./import/import.ts";
