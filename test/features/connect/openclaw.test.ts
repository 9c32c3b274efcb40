import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseJson5 } from "../../../src/features/connect/index.ts";
import { loadRecorder, testFolder } from "../../agent/plugins/recorder/support/host.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { PASSWORD, signedInOperator } from "../../support/operator.ts";
import { freePort } from "../../support/ports.ts";
import { startTestService } from "../../support/service.ts";

const ID = "spanwheel-recorder";
const CONFIG =
  "// My setup\n{\n  plugins: {\n    allow: ['telegram'], // keep this short\n    entries: {\n      telegram: {},\n    },\n  },\n}\n";

/** A user's folder with one OpenClaw home, and commands that run as that user. */
function user(config = CONFIG) {
  const folder = testFolder();
  const [home, data] = [join(folder, ".openclaw"), join(folder, ".spanwheel")];
  const configPath = join(home, "openclaw.json");
  mkdirSync(home);
  writeFileSync(configPath, config, { mode: 0o600 });
  const unset = ["OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_PROFILE"].map((name) => [
    name,
    "",
  ]);
  const env = { ...Object.fromEntries(unset), HOME: folder, SPANWHEEL_DATA: data };
  const text = () => readFileSync(configPath, "utf8");
  return {
    folder,
    home,
    data,
    configPath,
    text,
    plugins: () => parseJson5(text()).plugins,
    settings: () => parseJson5(text()).plugins.entries[ID].config,
    run: (...args: string[]) => spanwheel(args, { env }),
    json: (...args: string[]) => spanwheelJson(args, { env, input: PASSWORD }),
  };
}

async function serviceOn(data?: string) {
  const service = await startTestService({ data, requireKeys: true });
  onTestFinished(() => service.close());
  return service;
}

describe("connect openclaw", () => {
  test("installs a recorder that delivers with a key of its own; disconnect restores the config", async () => {
    const me = user();
    const service = await serviceOn(me.data);
    expect(await me.json("connect", "openclaw", "--url", service.url, "--agent", "support", "--content")).toMatchObject(
      {
        plugins: [ID],
        notes: [],
      },
    );
    expect(me.plugins()).toMatchObject({
      allow: [ID, "telegram"],
      entries: {
        [ID]: {
          enabled: true,
          hooks: { allowConversationAccess: true },
          config: { environment: "production", content: true },
        },
      },
    });
    expect(await service.store.keys.list()).toMatchObject([{ scopes: ["ingest"], agent: "support" }]);
    expect(statSync(me.configPath).mode & 0o777).toBe(0o600);

    const plugin = (await import(join(me.home, "extensions", ID, "index.js"))).default;
    const host = loadRecorder(me.settings(), { stateDir: me.home, plugin });
    host.replay("exec-exit-3");
    await host.stop();
    expect((await me.json("status")).recorders).toMatchObject([
      { agent: "support", last_hook: { name: "llm_output" }, last_export_at: expect.any(String), spool: { spans: 0 } },
    ]);

    await me.json("disconnect");
    expect(await service.store.keys.list()).toMatchObject([{ revoked_at: expect.any(String) }]);
    expect(me.text()).toBe(CONFIG);
    expect(readdirSync(join(me.home, "extensions"))).toEqual([]);
    expect((await me.json("status")).recorders).toEqual([]);
  });

  test("a second run changes nothing; a new name gets a new key and keeps the other settings", async () => {
    const me = user("{}");
    const url = `http://127.0.0.1:${await freePort()}`;
    const first = await me.run("connect", "openclaw", "--url", url, "--environment", "staging");
    expect(first.stdout).toMatch(/tasks and exports need --content.*Nothing answers/s);
    expect(me.plugins().allow).toBeUndefined();
    const [text, { key }] = [me.text(), me.settings()];
    expect(first.stdout).not.toContain(key);

    expect((await me.run("connect", "openclaw")).stdout).toContain("Nothing to change.");
    expect(me.text()).toBe(text);

    await me.json("connect", "openclaw", "--agent", "renamed");
    expect(me.settings()).toMatchObject({ agent: "renamed", environment: "staging", endpoint: url, content: false });
    const { items } = await me.json("key", "list");
    expect(Object.fromEntries(items.map(({ agent, revoked_at }) => [agent, revoked_at !== null]))).toEqual({
      main: true,
      renamed: false,
    });
  });

  test("a given key is tried, and no data folder is made", async () => {
    const me = user();
    const { url } = await serviceOn();
    expect(await me.json("connect", "openclaw", "--url", url, "--key", "swk_wrong")).toMatchObject({
      notes: expect.arrayContaining([expect.stringContaining("wants another key")]),
    });
    expect(me.settings().key).toBe("swk_wrong");
    expect(existsSync(me.data)).toBe(false);
  });

  test("with --operator, keys are made and revoked on the service, and no data folder is made", async () => {
    const [me, service] = [user(), await serviceOn()];
    const { name } = await signedInOperator(service.url, service.store);
    const signIn = ["--url", service.url, "--operator", name, "--password-stdin"];
    expect((await me.run("connect", "openclaw", "--operator", name, "--dry-run")).stderr).toContain("needs --url");
    expect((await me.json("connect", "openclaw", "--content", ...signIn)).notes).toEqual([]);
    expect((await me.json("connect", "openclaw", ...signIn)).changes).toEqual([]);
    expect(await service.store.keys.list()).toMatchObject([{ name: ID, scopes: ["ingest"], revoked_at: null }]);

    await me.json("disconnect", ...signIn);
    expect(await service.store.keys.list()).toMatchObject([{ revoked_at: expect.any(String) }]);
    expect([me.text(), existsSync(me.data)]).toEqual([CONFIG, false]);
  });

  test("a given key is asked for once, with the scopes of every plugin", async () => {
    const flags = ["--rollout", "--memory", "--key", "swk_given", "--dry-run"];
    const { notes } = await user().json("connect", "openclaw", ...flags);
    expect(notes.filter((note) => note.includes("key create"))).toEqual([
      expect.stringContaining("--scope ingest,agent,worker "),
    ]);
  });

  test("the rollout plugin carries no OpenTelemetry of its own", async () => {
    const me = user();
    await me.json("connect", "openclaw", "--rollout", "--offline");
    expect(readFileSync(join(me.home, "extensions/spanwheel-rollout/index.js"), "utf8")).not.toContain(
      "@opentelemetry",
    );
  });

  test("--dry-run writes nothing", async () => {
    const config = `{plugins: {entries: {"${ID}": {config: {endpoint: "https://old.invalid", key: "k"}}}}}`;
    const me = user(config);
    expect(await me.json("connect", "openclaw", "--dry-run", "--url", "https://new.invalid")).toMatchObject({
      changes: [expect.stringMatching(/^install /), `edit ${me.configPath}`],
    });
    expect([me.text(), readdirSync(me.folder), readdirSync(me.home)]).toEqual([
      config,
      [".openclaw"],
      ["openclaw.json"],
    ]);
  });

  test("a key is not carried to another address", async () => {
    const me = user();
    const [first, second] = [await serviceOn(), await serviceOn(me.data)];
    await me.json("connect", "openclaw", "--url", first.url, "--key", "swk_first");
    await me.json("connect", "openclaw", "--url", second.url);
    expect(me.settings().key).toMatch(/^swk_.{43}$/);
  });

  test("with two homes it asks which, and names the agent after the profile", async () => {
    const me = user();
    const work = join(me.folder, ".openclaw-work");
    mkdirSync(work);
    writeFileSync(join(work, "openclaw.json"), "{}");
    expect(await me.run("connect", "openclaw", "--offline")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(work),
    });
    expect(await me.json("connect", "openclaw", "--offline", "--home", work)).toMatchObject({ agent: "work" });
    expect(me.text()).toBe(CONFIG);
  });

  test.each([
    ["{ plugins: ", /Cannot read .*openclaw\.json/],
    [`{ plugins: { deny: ["${ID}"] } }`, /plugins\.deny lists/],
    ["{ security: { installPolicy: { enabled: true } } }", /openclaw plugins install/],
  ])("refuses %s and touches nothing", async (config, reason) => {
    const me = user(config);
    expect(await me.run("connect", "openclaw", "--offline")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(reason),
    });
    expect([me.text(), readdirSync(me.home)]).toEqual([config, ["openclaw.json"]]);
  });
});

test("report counts from the spool alone, which disconnect keeps until told to purge", async () => {
  const me = user(`{ plugins: { allow: ["${ID}"] } }`);
  await me.json("connect", "openclaw", "--offline");
  const host = loadRecorder(me.settings(), { stateDir: me.home });
  for (const scenario of ["parallel", "exec-exit-3", "exec-background", "model-400", "rollout-embedded"])
    host.replay(scenario);
  await host.stop();

  expect(await me.json("report")).toMatchObject({
    turns: { ok: 3, failed: 1, unknown: 0 },
    tool_calls: { ok: 2, failed: 2, unknown: 1, failure_rate: 0.5 },
    tools: [
      { name: "exec", ok: 1, failed: 2, unknown: 1, commonest_error: "exit code 2" },
      { name: "read", ok: 1 },
    ],
  });
  await me.json("disconnect", "openclaw");
  // An empty list would let every plugin load.
  expect(me.plugins().allow).toEqual([ID]);
  expect((await me.run("report", "--rollouts")).stdout).toContain("3 ok, 2 failed, 1 unknown; 40.0%");

  await me.json("disconnect", "--purge-data");
  expect([existsSync(host.spoolDir), existsSync(me.data)]).toEqual([false, false]);
});
