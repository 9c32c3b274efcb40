import { defineConfig } from "vitest/config";

const SUITES_WITH_OWN_SCRIPT = ["e2e", "browser", "interop"];
const MINUTE = 60_000;
const PATIENCE = { testTimeout: MINUTE, hookTimeout: MINUTE, expect: { poll: { timeout: 20_000 } } };
/** Tests that use a store, which run on PostgreSQL too. */
const ON_BOTH_DATABASES = [
  "test/postgres/**/*.test.ts",
  "test/storage/{backup,kept-stores,jobs}.test.ts",
  "test/features/{tasks/mine,loop/production-judge,loop/upgrade}.test.ts",
  "test/agent/plugins/rollout/**/*.test.ts",
  "test/features/{alerts,datasets/export,feedback,jaeger,loop/rollouts,memory,privacy,releases,statistics}/**/*.test.ts",
];
/** Tests that start the command again and again, which would take `npm test` past five minutes. */
const COMMAND_TESTS = [
  "test/{app/cli,fuzz,docs,features/connect,features/datasets/import}/**/*.test.ts",
  "test/{agent,features}/**/{commands,connect,kill}.test.ts",
];

export default defineConfig({
  test: {
    // Tests mostly wait for other processes, so every core can take a file.
    maxWorkers: "100%",
    globalSetup: "test/support/state-folder.ts",
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [...COMMAND_TESTS, ...[...SUITES_WITH_OWN_SCRIPT, "postgres"].map((suite) => `test/${suite}/**`)],
          ...PATIENCE,
        },
      },
      { test: { name: "commands", include: COMMAND_TESTS, globalSetup: "test/support/build-plugins.ts", ...PATIENCE } },
      {
        test: {
          name: "postgres",
          include: ON_BOTH_DATABASES,
          exclude: ["**/*sqlite*"],
          globalSetup: "test/support/postgres.ts",
          ...PATIENCE,
        },
      },
      ...SUITES_WITH_OWN_SCRIPT.map((suite) => ({
        test: {
          name: suite,
          include: [`test/${suite}/**/*.test.ts`],
          // Each file starts a real host, which takes most of a small machine.
          fileParallelism: false,
          testTimeout: 5 * MINUTE,
          hookTimeout: 10 * MINUTE,
          expect: { poll: { timeout: MINUTE } },
        },
      })),
    ],
  },
});
