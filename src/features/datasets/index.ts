import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { exportCommand } from "./commands/export.ts";
import { importCommand } from "./commands/import.ts";
import { exportRoutes } from "./export/routes.ts";

export const datasets: Feature<Store> = {
  routes(app, context) {
    exportRoutes(app, context as Context);
  },
  commands: [importCommand, exportCommand],
};

export { holdoutOf } from "./export/holdout.ts";
export { spansOfBatch } from "./import/build.ts";
export { importPaths } from "./import/index.ts";
