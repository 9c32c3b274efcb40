import { defineConfig } from "vitest/config";

const MINUTE = 60_000;
const PATIENCE = { testTimeout: MINUTE, hookTimeout: MINUTE, expect: { poll: { timeout: 20_000 } } };
const SLOW = { testTimeout: 8 * MINUTE, hookTimeout: 10 * MINUTE, expect: { poll: { timeout: MINUTE } } };
/** Tests that use a store, which run on PostgreSQL too. */
const ON_BOTH_DATABASES = [
  "test/postgres/**/*.test.ts",
  "test/storage/{backup,kept-stores,jobs}.test.ts",
  "test/features/{tasks/mine,loop/production-judge,loop/upgrade}.test.ts",
  "test/features/projects/{isolation,backup}.test.ts",
  "test/agent/plugins/rollout/**/*.test.ts",
  "test/features/{alerts,conversations,datasets/export,feedback,findings,jaeger,ledger,loop/rollouts,memory,prices,privacy,questions,releases,review,statistics,training,usage}/**/*.test.ts",
];
/** Those of them that touch spans or turns run with ClickHouse as well. */
const WITH_CLICKHOUSE = [
  "test/clickhouse/**/*.test.ts",
  "test/storage/{backup,kept-stores}.test.ts",
  "test/features/{tasks/mine,loop/production-judge,projects/backup}.test.ts",
  "test/features/{alerts,conversations,datasets/export,feedback,findings,jaeger,prices,privacy,questions,review,statistics}/**/*.test.ts",
  "test/features/usage/counting.test.ts",
];
/** Slow tests, most of which start the command again and again. They would take `npm test` past five minutes. */
const COMMAND_TESTS = [
  "test/{app/cli,fuzz,docs,features/connect,features/datasets/import}/**/*.test.ts",
  "test/{agent,features}/**/{commands,connect,kill}.test.ts",
  "test/features/{loop/cycles,loop/on-finding,loop/replay/cycle,privacy/screen,projects/idle,access/sign-in,access/single-sign-on,usage/loop}.test.ts",
  "test/{app/access/every-role,app/durability,storage/interrupted-upgrade,agent/sdk/delivery,agent/plugins/recorder/delivery}.test.ts",
];
const NOT_UNIT = [...COMMAND_TESTS, "test/{e2e,browser,interop,postgres,clickhouse}/**"];
/** These replace modules or set globals. The other unit tests share a process, so that it loads the service once. */
const ISOLATED = ["test/agent/**/*.test.ts", "test/analysis/placeholder-turn.test.ts"];

export default defineConfig({
  test: {
    // Tests often wait for other processes, so every core can take a file.
    maxWorkers: "100%",
    globalSetup: ["test/support/state-folder.ts", "test/support/bundle-command.ts"],
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [...NOT_UNIT, ...ISOLATED],
          isolate: false,
          ...PATIENCE,
        },
      },
      { test: { name: "unit-isolated", include: ISOLATED, exclude: NOT_UNIT, ...PATIENCE } },
      { test: { name: "commands", include: COMMAND_TESTS, globalSetup: "test/support/build-plugins.ts", ...PATIENCE } },
      {
        test: {
          name: "postgres",
          include: ON_BOTH_DATABASES,
          exclude: ["**/*sqlite*"],
          globalSetup: "test/support/postgres.ts",
          isolate: false,
          ...PATIENCE,
        },
      },
      {
        test: {
          name: "clickhouse",
          include: WITH_CLICKHOUSE,
          exclude: ["**/*sqlite*"],
          globalSetup: ["test/support/postgres.ts", "test/support/clickhouse.ts"],
          isolate: false,
          ...PATIENCE,
        },
      },
      { test: { name: "browser", include: ["test/browser/**/*.test.ts"], ...SLOW } },
      { test: { name: "e2e", include: ["test/e2e/**/*.test.ts"], globalSetup: "test/e2e/support/hosts.ts", ...SLOW } },
      // Its files build the same programs.
      { test: { name: "interop", include: ["test/interop/**/*.test.ts"], fileParallelism: false, ...SLOW } },
    ],
  },
});
