import type { Context } from "../../app/context.ts";
import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { runRetention } from "./background.ts";
import { contentCommand } from "./commands/content.ts";
import { eraseCommand } from "./commands/erase.ts";
import { retentionCommand } from "./commands/retention.ts";
import { privacyRoutes } from "./routes.ts";
import { privacyStores } from "./store/index.ts";

export const privacy: Feature<Store> = {
  stores: (engine) => privacyStores(engine),
  routes(app, context) {
    privacyRoutes(app, context as Context);
  },
  commands: [contentCommand, retentionCommand, eraseCommand],
  jobs: ({ store, log }) => [{ task: "run privacy", step: (signal) => runRetention(store, log, signal).then(() => 0) }],
};

export type { PrivacyStores } from "./stores.ts";
