import type { Feature } from "../feature.ts";
import { contentCommand } from "./commands/content.ts";
import { eraseCommand } from "./commands/erase.ts";
import { retentionCommand } from "./commands/retention.ts";
import { erasureStore } from "./erasure/erase.ts";
import { rescreenStore } from "./rescreen/apply.ts";
import { retentionStore } from "./retention.ts";
import { type PrivacyStores, privacyRoutes } from "./routes.ts";

const SWEEP_MS = 60_000;

export const privacy = {
  stores: (engine) => ({
    erasure: erasureStore(engine),
    retention: retentionStore(engine),
    rescreen: rescreenStore(engine),
  }),
  routes: privacyRoutes,
  commands: [contentCommand, retentionCommand, eraseCommand],
  jobs: ({ store, log }) => [
    {
      task: "apply retention",
      retryMs: SWEEP_MS,
      async step(signal) {
        const traces = await store.retention.sweep(signal);
        if (traces > 0) log.info({ traces }, "removed traces past their retention");
        return SWEEP_MS;
      },
    },
  ],
} satisfies Feature<PrivacyStores>;
