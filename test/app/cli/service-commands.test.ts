import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { placeOf } from "../../../src/app/index.ts";
import { CLI, spanwheel, spanwheelJson } from "../../support/cli.ts";
import { clientOf, startTestService, type TestService } from "../../support/service.ts";
import { messages, result, trace } from "../../support/spans.ts";

let service: TestService;
let data: string[];
beforeAll(async () => {
  service = await startTestService();
  data = ["--data", service.data];
  const { agent, tool } = trace();
  await service.send([
    agent(1, null, { "gen_ai.input.messages": messages("user", "clear \x1b[2J the screen") }),
    tool(2, 1, "exec", result({ exitCode: 3 })),
    tool(3, 1, "delegate"),
    agent(4, 3, { "gen_ai.agent.name": "child" }),
    tool(5, 4, "lookup"),
  ]);
});
afterAll(() => service.close());

test("with no data, status says what to do and no command that only looks makes a store", async () => {
  const absent = join(service.data, "absent");
  expect((await spanwheel(["status", "--data", absent], { env: { HOME: absent } })).stdout).toMatch(
    /Waiting for the first span[\s\S]*connect openclaw/,
  );
  expect(await spanwheel(["trajectories", "list", "--data", absent])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("there is no data"),
  });
  expect(existsSync(absent)).toBe(false);
});

test("a turn is listed and drawn as a tree, with recorded escapes shown as text", async () => {
  const [{ id }] = (await spanwheelJson(["trajectories", "list", "--tool", "exec", ...data])).items;
  const { stdout } = await spanwheel(["trajectories", "show", id, ...data]);
  expect(stdout).toContain("input: clear ␛[2J the screen\n├─ tool exec  failed (the exit code says so)");
  expect(stdout).toMatch(/└─ sub-agent child.*\n.*totals: .*\n {3}└─ tool lookup {2}unknown/);
  expect((await spanwheel(["trajectories", "list", ...data])).stdout).not.toContain("\x1b");
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "a replay that gets %s leaves no rollout queued",
  async (signal) => {
    const child = spawn(process.execPath, [CLI, "replay", "test", "--run", ...data], { stdio: "ignore" });
    onTestFinished(() => void child.kill("SIGKILL"));
    const { rollout } = await service.call("/v1/agents/test/rollouts/claim", { wait_ms: 30_000 });
    child.kill(signal);
    await once(child, "exit");
    expect(await service.store.rollouts.get(rollout.id)).toBeUndefined();
  },
);

test("a rule is previewed, applied to stored turns, and undone", async () => {
  const toolCalls = async () => (await spanwheelJson(["status", ...data])).agents[0].tool_calls;
  const add = ["rule", "add", "ex*", "--exit-codes", "1,3", ...data];
  expect((await spanwheelJson([...add, "--dry-run"])).changes).toMatchObject([{ from: "failed", to: "ok", calls: 1 }]);
  expect(await toolCalls()).toEqual({ ok: 0, failed: 1, unknown: 2 });
  const { id } = await spanwheelJson(add);
  expect(await spanwheelJson(["rebuild", ...data])).toEqual({ traces: 1 });
  expect(await toolCalls()).toEqual({ ok: 1, failed: 0, unknown: 2 });
  await spanwheelJson(["rule", "remove", id, ...data]);
  expect(await toolCalls()).toEqual({ ok: 0, failed: 1, unknown: 2 });
});

test("a rule added over HTTP reaches stored turns and those that arrive meanwhile", async () => {
  const added = await service.post("/v1/rules", { type: "returned", tool: "lookup" });
  await service.send([trace().tool(1, null, "lookup")]);
  const lookups = async () => (await service.get("/v1/stats/tools")).items.find(({ name }) => name === "lookup");
  await expect.poll(lookups).toMatchObject({ ok: 2, unknown: 0 });
  expect((await service.request(`/v1/rules/${(await added.json()).id}`, { method: "DELETE" })).status).toBe(204);
  await expect.poll(lookups).toMatchObject({ ok: 0, unknown: 2 });
  expect(await (await service.post("/v1/rules", { type: "field", tool: "t" })).json()).toMatchObject({
    error: "invalid",
    message: expect.stringContaining("path"),
  });
});

test("a key made while the service runs works at once, until it is revoked", async () => {
  const { id, key } = await spanwheelJson(["key", "create", "--scope", "ingest,read", ...data]);
  const read = async () => (await clientOf(service.url, key).request("/v1/trajectories")).status;
  expect(await read()).toBe(200);
  expect((await spanwheel(["key", "list", "--json", ...data])).stdout).not.toContain(key);
  await spanwheelJson(["key", "revoke", id, ...data]);
  expect(await read()).toBe(401);
});

test.each([
  [["key", "create", "--scope", "root"], /scopes.*ingest/],
  [["serve", "--port", "http"], /whole number/],
  [["serve", "--max-request-bytes", "lots"], /16MiB/],
  [["rule", "add", "t"], /--exit-codes/],
  [["connect", "openclaw", "--dry-run", "--url", "http://:secret@127.0.0.1:1"], /without a user/],
])("%j is refused in a line", async (args, message) => {
  expect(await spanwheel([...args, ...data])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
});

test.each([
  ["postgres://app:p@ss@db:5432/spans", "postgres://db:5432/spans"],
  ["postgres://db/spans?password=p@ss", "postgres://db/spans"],
  ["postgres://app:p?ss@db/spans", "PostgreSQL"],
])("%s is printed without any part of its password", (databaseUrl, printed) => {
  expect(placeOf({ data: "unused", databaseUrl })).toBe(printed);
});

test("a port in use is named", async () => {
  const { stderr } = await spanwheel(["serve", "--port", new URL(service.url).port, "--grpc-port", "0", ...data]);
  expect(stderr).toMatch(/^spanwheel: port \d+ is in use/);
});
