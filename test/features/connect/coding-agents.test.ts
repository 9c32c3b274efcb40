import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse as parseToml } from "@decimalturn/toml-patch";
import { expect, onTestFinished, test } from "vitest";
import { parseJson5 } from "../../../src/features/connect/index.ts";
import { BY_DEFAULT } from "../../../src/model/content-policy.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { onlyHome } from "../../support/only-home.ts";
import { PASSWORD, signedInOperator } from "../../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";

const OTHER = "http://127.0.0.1:1";

/** A user with one settings file and a service that wants keys. `variables` name folders within the user's own. */
async function user(id: string, file: string, original?: string | Buffer, variables: Record<string, string> = {}) {
  const home = temporaryFolder();
  const [path, service] = [join(home, file), await startTestService({ requireKeys: true })];
  onTestFinished(async () => {
    await service.close();
    removeFolder(home);
  });
  mkdirSync(dirname(path), { recursive: true });
  if (original !== undefined) writeFileSync(path, original, { mode: 0o644 });
  const folders = Object.entries(variables).map(([name, folder]) => [name, join(home, folder)]);
  const env = { ...onlyHome(home), ...Object.fromEntries(folders), SPANWHEEL_DATA: service.data };
  const [connect, text] = [["connect", id, "--url", service.url], () => readFileSync(path, "utf8")];
  return {
    ...{ home, path, service, text },
    settings: () => (file.endsWith(".toml") ? parseToml(text()) : parseJson5(text())),
    files: () => readdirSync(dirname(path)),
    connect: (...args: string[]) => spanwheelJson([...connect, ...args], { env, input: PASSWORD }),
    tryConnect: (args: string[], more = {}) => spanwheel([...connect, ...args], { env: { ...env, ...more } }),
    disconnect: () => spanwheelJson(["disconnect", id], { env }),
    run: (...args: string[]) => spanwheel(args, { env }),
    liveKeys: async () => (await service.store.keys.list()).filter(({ revoked_at }) => revoked_at === null),
    policies: () => service.store.policies.list(),
    accepts: async (authorization: string) => (await service.post("/v1/logs", {}, { authorization })).ok,
  };
}

const refused = (words: string) => ({ code: 1, stderr: expect.stringContaining(words) });
const fromList = (headers: string) => headers.replace("Authorization=", "");

const AGENTS = [
  {
    id: "claude-code",
    file: "work/settings.json",
    variables: { CLAUDE_CONFIG_DIR: "work" },
    original: '\ufeff{\r\n\t"env": {\r\n\t\t"MINE": "kept"\r\n\t}\r\n}',
    sends: ({ env }) => [env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT, fromList(env.OTEL_EXPORTER_OTLP_LOGS_HEADERS)],
  },
  {
    id: "codex",
    file: "work/config.toml",
    variables: { CODEX_HOME: "work" },
    original: "# Mine\r\nmodel   = 'o3' # why\r\nsince = 2026-01-02\r\n\r\n[projects.\"/a b\"]\r\nratio = 1.0\r\n",
    sends: ({ otel }) => [otel.exporter["otlp-http"].endpoint, otel.exporter["otlp-http"].headers.Authorization],
  },
  {
    id: "gemini-cli",
    file: "work/.gemini/settings.json",
    variables: { GEMINI_CLI_HOME: "work" },
    original:
      '// Mine\n{\n  "ui": { "theme": "Ayu" }, /* why */\n  "telemetry": {\n    "useCollector": true // soon\n  }\n}\n',
    sends: ({ telemetry }) => [telemetry.otlpEndpoint, telemetry.otlpHeaders.Authorization],
  },
  {
    id: "qwen-code",
    file: "work/settings.json",
    variables: { QWEN_HOME: "work" },
    original: "",
    sends: ({ telemetry, env }) => [telemetry.otlpEndpoint, fromList(env.OTEL_EXPORTER_OTLP_TRACES_HEADERS)],
  },
  {
    id: "opencode",
    file: "work/opencode/opencode.jsonc",
    variables: { XDG_CONFIG_HOME: "work" },
    original: '{\n  // Mine\n  "theme": "nord",\n}\n',
    sends({ experimental }, folder: string) {
      expect(experimental).toEqual({ openTelemetry: true });
      const variables = readFileSync(join(folder, "spanwheel.env"), "utf8");
      return [/ENDPOINT=(.+)/.exec(variables)?.[1], /Bearer [^']+/.exec(variables)?.[0]];
    },
  },
];

test.each(AGENTS)("$id is connected in place, once, and put back byte for byte", async (agent) => {
  const me = await user(agent.id, agent.file, agent.original, agent.variables);
  const before = me.files();
  const { diff } = await me.connect();
  const [endpoint, authorization] = agent.sends(me.settings(), dirname(me.path));
  expect(endpoint).toContain(me.service.url);
  expect(await me.accepts(authorization)).toBe(true);
  expect(diff).toMatch(/^\+.*(otlp|telemetry)/im);
  expect(diff).not.toContain(authorization);
  for (const line of agent.original.split("\n")) expect(me.text()).toContain(line);
  expect(statSync(me.path).mode & 0o777).toBe(0o600);
  expect(await me.policies()).toMatchObject([{ agent: agent.id, content: "drop" }]);
  expect(await me.connect()).toMatchObject({ content: false, changes: [], diff: "" });

  await me.disconnect();
  expect([me.text(), me.files(), statSync(me.path).mode & 0o777]).toEqual([agent.original, before, 0o644]);
  expect([await me.liveKeys(), await me.policies()]).toEqual([[], []]);
});

test("a dry run shows the change and makes none, and a file that connect made goes again", async () => {
  const me = await user("claude-code", ".claude/settings.json");
  const { stdout } = await me.tryConnect(["--dry-run", "--content"]);
  expect(stdout).toContain('"OTEL_LOG_USER_PROMPTS": "1"');
  expect([me.files(), await me.liveKeys()]).toEqual([[], []]);
  await me.connect("--content");
  expect(JSON.parse(me.text()).env).toMatchObject({ CLAUDE_CODE_ENHANCED_TELEMETRY_BETA: "1" });
  expect(await me.run("disconnect")).toMatchObject(refused("Say which to disconnect: claude-code"));
  await me.disconnect();
  expect(existsSync(me.path)).toBe(false);
});

test("another endpoint is taken over only when asked, and comes back beside the owner's later edits", async () => {
  const original = `[otel]\nenvironment = "prod" # mine\n\n[otel.exporter.otlp-grpc]\nendpoint = "${OTHER}"\n`;
  const me = await user("codex", ".codex/config.toml", original);
  expect(await me.tryConnect([])).toMatchObject(refused(`already exports to ${OTHER}`));
  expect([me.text(), await me.liveKeys()]).toEqual([original, []]);

  await me.connect("--replace");
  expect(Object.keys(me.settings().otel.exporter)).toEqual(["otlp-http"]);
  writeFileSync(me.path, `model = "later" # new\n${me.text()}`);
  await me.connect("--content");
  expect([me.settings().otel.log_user_prompt, await me.policies()]).toEqual([true, []]);
  writeFileSync(me.path, me.text().replace('trace_exporter = "none"', 'trace_exporter = "statsig"'));

  expect((await me.disconnect()).notes.join()).toContain("otel.trace_exporter");
  const { otel } = parseToml(original);
  expect(me.settings()).toEqual({ model: "later", otel: { ...otel, trace_exporter: "statsig" } });
  expect(me.text()).toMatch(/# new.*# mine/s);
});

test("Claude Code's headers for another backend go on with its metrics, and do not replace the key", async () => {
  const me = await user("claude-code", ".claude/settings.json", '{"env": {"OTEL_EXPORTER_OTLP_HEADERS": "x-team=a"}}');
  await me.connect();
  expect(me.settings().env).toMatchObject({
    OTEL_EXPORTER_OTLP_HEADERS: "",
    OTEL_EXPORTER_OTLP_METRICS_HEADERS: "x-team=a",
  });
});

test("a comment that the owner wrote below our settings outlives them", async () => {
  const me = await user("codex", ".codex/config.toml", 'model = "o3"\n');
  await me.connect();
  writeFileSync(me.path, `${me.text()}# later\n`);
  await me.disconnect();
  expect(me.text()).toBe('model = "o3"\n# later\n');
});

test("a variable that would send the key elsewhere is refused, even with --replace", async () => {
  const me = await user("gemini-cli", ".gemini/settings.json", "{}");
  const result = await me.tryConnect(["--replace"], { OTEL_EXPORTER_OTLP_ENDPOINT: OTHER });
  expect([result, me.text()]).toMatchObject([refused("OTEL_EXPORTER_OTLP_ENDPOINT is set"), "{}"]);
});

test("content stays off only where the service can be made to drop it", async () => {
  const me = await user("qwen-code", ".qwen/settings.json", "{}");
  const elsewhere = ["--data", join(me.home, "another-store")];
  expect(await me.tryConnect(elsewhere)).toMatchObject(refused("does not use"));
  expect(await me.tryConnect(["--key", "not-from-here"])).toMatchObject(refused("has to drop it"));
  expect([me.text(), me.files()]).toEqual(["{}", ["settings.json"]]);

  const { name } = await signedInOperator(me.service.url, me.service.store);
  await me.service.store.policies.set({ ...BY_DEFAULT, mask_personal: ["email"] }, "cli:test");
  await me.connect(...elsewhere, "--operator", name, "--password-stdin");
  const dropping = { agent: "qwen-code", content: "drop", mask_personal: ["email"], services: ["qwen-code"] };
  expect(await me.policies()).toContainEqual(expect.objectContaining(dropping));

  // A second machine counts on the same policy.
  await me.service.store.keys.create({ scopes: ["ingest"], agent: "qwen-code" });
  expect((await me.disconnect()).notes.join()).toContain("policy of qwen-code stays");
  expect(await me.policies()).toContainEqual(expect.objectContaining(dropping));
});

test.each([
  ["codex", ".codex/config.toml", "model = ", "Cannot read"],
  ["claude-code", ".claude/settings.json", '{"env": []}', '"env" should hold'],
  ["gemini-cli", ".gemini/settings.json", Buffer.from("\ufeff{}", "utf16le"), "not in UTF-8"],
])("a file that %s could not use is refused and left alone", async (id, file, original, words) => {
  const me = await user(id, file, original);
  expect(await me.tryConnect([])).toMatchObject(refused(words));
  expect([readFileSync(me.path), await me.liveKeys()]).toEqual([Buffer.from(original), []]);
});
