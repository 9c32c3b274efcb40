import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { spanwheelJson } from "../support/cli.ts";
import { makeKey } from "../support/operator.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";
import { spansIn } from "../support/spans.ts";
import { createDshHome } from "./dsh/home.ts";
import { byScenario, type ModelServer, type Reply, startModelServer } from "./support/model-server.ts";

const PLUGIN = join(import.meta.dirname, "../../dist/plugins/dsh");
const PROFILE = ["--profile", "headless"];
const bash = (command: string, more = {}): Reply => ({ calls: [["bash", { command, description: "test", ...more }]] });
const delegate = (prompt: string): [string, object] => [
  "subagent",
  { description: "test", prompt, run_in_background: false },
];
const PROGRAM = 'await tools.bash({ command: "exit 3", description: "test" }); return "carried on";';

const SCENARIOS: Record<string, Reply[]> = {
  tools: [
    bash("echo hello"),
    bash("echo oops >&2; exit 3"),
    { calls: [["read", { file_path: "missing.txt" }]] },
    bash("sleep 30", { timeoutMs: 300 }),
    bash("kill -KILL $$"),
  ],
  exit: [bash("echo oops >&2; exit 3")],
  parent: [{ calls: [delegate("scenario:exit"), delegate("scenario:none")] }],
  program: [{ calls: [["run_code", { code: PROGRAM, description: "test" }]] }],
  refused: [{ status: 400 }],
  slow: [bash("touch started; sleep 30")],
};

let service: TestService;
let model: ModelServer;
let home: ReturnType<typeof createDshHome>;
let outagesLeft = 0;

beforeAll(async () => {
  service = await startTestService({ requireKeys: true });
  const scripted = byScenario(SCENARIOS);
  model = await startModelServer((request) =>
    request.tools && outagesLeft-- > 0 ? { status: 503 } : scripted(request),
  );
  home = createDshHome(model.url);
  expect((await home.run("--version")).stdout).toContain("0.1.0-rc.8");
  expect(await home.run("plugin", ...PROFILE, "add", `file:${PLUGIN}`)).toMatchObject({ code: 0 });
});
afterAll(async () => {
  await Promise.all([service?.close(), model?.close()]);
  await home?.remove();
});

/** Points the recorder at the service, and returns how to read this agent's turns. */
async function connect(agent: string, content = true) {
  const { key } = await makeKey(service.store, { scopes: ["ingest", "read"] });
  home.configure({ endpoint: service.url, key, agent, content });
  return () => service.settled().then(() => clientOf(service.url, key).trajectories(`agent=${agent}`));
}
const ask = (scenario: string) => home.run(...PROFILE, `scenario:${scenario}`);

test("exit 3, a missing file, a timeout and a kill read back as failed", async () => {
  const turns = await connect("tools");
  expect(await ask("tools")).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  expect(await turns()).toMatchObject([
    {
      complete: true,
      outcome: "ok",
      input: "scenario:tools",
      output: "done",
      model: "scripted-1",
      usage: { input_tokens: 600, output_tokens: 60 },
      tool_calls: [
        { name: "bash", outcome: "ok", exit_code: 0 },
        { name: "bash", outcome: "failed", evidence: "exit_code", exit_code: 3 },
        { name: "read", outcome: "failed", evidence: "error_flag" },
        { name: "bash", outcome: "failed", evidence: "timed_out" },
        { name: "bash", outcome: "failed" },
      ],
    },
  ]);
});

test("parallel sub-agents are in their parent's turn, each below its own call", async () => {
  const turns = await connect("parent");
  await ask("parent");
  const [turn, ...others] = await turns();
  expect([others, turn.model_calls.length, turn.sub_agents.length]).toEqual([[], 5, 2]);
  expect(turn.tool_calls).toMatchObject([
    { name: "subagent", outcome: "ok", sub_agent: null },
    { name: "subagent", outcome: "ok", sub_agent: null },
    { name: "bash", outcome: "failed", exit_code: 3, sub_agent: expect.any(String) },
  ]);
  const { key } = await makeKey(service.store, { scopes: ["read"] });
  const spans = spansIn(await clientOf(service.url, key).get(`/v1/traces/${turn.trace_id}`));
  for (const { span_id, input } of turn.sub_agents) {
    const { parentSpanId } = spans.find(({ spanId }) => spanId === span_id);
    expect(turn.tool_calls.find((call) => call.span_id === parentSpanId).arguments.prompt).toBe(input);
  }
});

test("in Code Mode a failure inside a program that succeeded is seen", async () => {
  const turns = await connect("program");
  await home.start([...PROFILE, "scenario:program"], { DSH_TOOLS_MODE: "code" }).ended;
  expect((await turns())[0].tool_calls).toMatchObject([
    { name: "run_code", outcome: "ok" },
    { name: "bash", outcome: "failed", exit_code: 3 },
  ]);
});

test("an outage that a retry overcomes fails one model call and not the turn", async () => {
  const turns = await connect("retried");
  outagesLeft = 1;
  await ask("none");
  expect(await turns()).toMatchObject([{ outcome: "ok", model_calls: [{ outcome: "failed" }, { outcome: "ok" }] }]);
});

test("a model error fails the turn", async () => {
  const turns = await connect("refused", false);
  expect(await ask("refused")).toMatchObject({ code: 1 });
  expect(await turns()).toMatchObject([{ outcome: "failed", evidence: "model_error", input: null }]);
});

test("SIGTERM during a tool leaves it unknown", async () => {
  const turns = await connect("slow");
  const { child, ended } = home.start([...PROFILE, "scenario:slow"]);
  await expect.poll(() => existsSync(join(home.cwd, "started"))).toBe(true);
  child.kill("SIGTERM");
  await ended;
  expect(await turns()).toMatchObject([{ outcome: "unknown", tool_calls: [{ name: "bash", outcome: "unknown" }] }]);
});

test("a turn that could not be delivered is in the report, and goes out with the next run", async () => {
  home.configure({ endpoint: service.url, key: "swk_wrong", agent: "late" });
  expect(await ask("exit")).toMatchObject({ code: 0, stdout: "done\n", stderr: expect.stringContaining("HTTP 401") });
  expect(await spanwheelJson(["report", "--spool", join(home.folder, "spanwheel", "spool")])).toMatchObject({
    turns: { ok: 1 },
    tools: [{ name: "bash", failed: 1, commonest_error: "exit code 3" }],
  });
  const turns = await connect("late");
  await ask("none");
  expect(await turns()).toMatchObject([{ tool_calls: [{ exit_code: 3, result: null }] }, { tool_calls: [] }]);
});

test("connect takes over from an install by hand, with its settings", async () => {
  const own = createDshHome(model.url);
  onTestFinished(own.remove);
  await own.run("plugin", ...PROFILE, "add", `file:${PLUGIN}`);
  own.configure({ endpoint: service.url, agent: "moved", content: true });
  const connecting = () => own.spanwheel("connect", "dsh", "--data", service.data);
  await expect(connecting()).rejects.toThrow("dsh plugin --profile headless remove spanwheel-dsh-recorder");
  await own.run("plugin", ...PROFILE, "remove", "spanwheel-dsh-recorder");
  await connecting();
  expect(await own.run(...PROFILE, "scenario:none")).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  expect(await (await connect("moved"))()).toMatchObject([{ input: "scenario:none", output: "done" }]);
});

test("the model gets the same requests with the recorder as after its removal", async () => {
  async function requestsOfRun() {
    model.requests.length = 0;
    expect(await ask("exit")).toMatchObject({ code: 0, stdout: "done\n" });
    // The call that names the session has no tools, and races with the others.
    return JSON.stringify(model.requests.filter(({ tools }) => tools)).replace(/call_\d+/g, "call");
  }
  const turns = await connect("observer");
  const recorded = await requestsOfRun();
  expect(await home.run("plugin", ...PROFILE, "remove", "spanwheel-dsh-recorder")).toMatchObject({ code: 0 });
  expect(await requestsOfRun()).toBe(recorded);
  expect(recorded).toContain("exit code: 3");
  expect(await turns()).toHaveLength(1);
});
