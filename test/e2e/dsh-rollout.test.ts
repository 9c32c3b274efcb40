// The model is scripted, so this shows that the loop is connected, and nothing about gains on a real one.
import { existsSync, globSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { rolloutDispatch } from "../../src/features/loop/index.ts";
import { newId } from "../../src/lib/ids.ts";
import { releaseBlock, releaseDigest } from "../../src/model/release.ts";
import { ORDER } from "../features/loop/rollouts/support.ts";
import { spanwheelJson } from "../support/cli.ts";
import { signedInOperator } from "../support/operator.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { createDshHome, type DshHome } from "./dsh/home.ts";
import { startWeb } from "./dsh/web.ts";
import {
  byScenario,
  type ModelServer,
  type Reply,
  type Script,
  startModelServer,
  textOf,
} from "./support/model-server.ts";
import { historyWith } from "./support/rollouts.ts";

const LESSON = "Reports are kept in the archive folder.";
const bash = (command: string, more = {}): Reply => ({ calls: [["bash", { command, description: "test", ...more }]] });
const delegate = (prompt: string, run_in_background: boolean): Reply => ({
  calls: [["subagent", { description: "test", prompt, run_in_background }]],
});
const scenarios = byScenario({
  outage: [{ status: 400 }],
  overflow: [{ status: 400, message: "This model's maximum context length is 8192 tokens." }],
  endless: [bash("sleep 600")],
  slow: [bash("touch began; sleep 600"), bash("touch went-on")],
  parent: [delegate("scenario:child", false)],
  leaving: [delegate("scenario:left", true), bash("until test -e left; do sleep 0.1; done")],
  left: [bash("touch left; sleep 600"), bash("touch went-on")],
  asking: [
    { calls: [["ask_user_question", { questions: [{ id: "q", question: "Which one?" }] }]] },
    bash("true", { sandbox_permissions: "danger-full-access", justification: "A test of approvals." }),
  ],
});

/** Looks for a report in the wrong place unless its system prompt says where they are. */
const agentScript: Script = (request) => {
  const { messages, tools } = request;
  if (!tools) return { text: "A title" };
  if (messages.some((message) => textOf(message) === "scenario:stalled")) return new Promise(() => {});
  const asked = messages.findLastIndex((message) => message.role === "user" && /Fetch report/.test(textOf(message)));
  if (asked < 0) return scenarios(request);
  const result = messages.slice(asked).find(({ role }) => role === "tool");
  if (!result) return bash(textOf(messages[0]).includes(LESSON) ? "echo archive/report" : "ls drafts/report");
  return { text: textOf(result).includes("archive/report") ? "Here it is." : "I could not find it." };
};

let service: TestService;
let operator: Awaited<ReturnType<typeof signedInOperator>>;
let [model, tuned, namesake, unlisted]: ModelServer[] = [];
let home: DshHome;
let worker: ReturnType<DshHome["start"]>;
let workerArguments: string[];

function rollout(input: string, { arm = {}, history = [], timeoutMs = 120_000 } = {}) {
  const dispatch = rolloutDispatch(service.store, { agent: "coder", campaignId: newId("campaign"), timeoutMs });
  const task = { id: "t", input, history };
  return dispatch({ key: input, task, arm: { prompt: null, model: null, ...arm }, repeat: 0, seed: 1 });
}

const enqueue = (input: string) =>
  service.store.rollouts.enqueue(
    { agent: "coder", campaignId: newId("campaign"), key: input },
    { ...ORDER, task: { ...ORDER.task, input } },
  );
const endpointAt = ({ url }: ModelServer) => ({
  name: "tuned",
  base_url: url,
  api: "openai-completions",
  context_window: 128_000,
  max_tokens: 4096,
});
const callsFor = ({ requests }: ModelServer, input: string) =>
  requests.filter(({ tools, messages }) => tools && messages.some((message) => textOf(message) === input));
const isThere = (file: string) => existsSync(join(home.cwd, file));
const sessionsOnDisk = () => globSync("sessions/*/*", { cwd: home.folder });

beforeAll(async () => {
  service = await startTestService();
  operator = await signedInOperator(service.url, service.store);
  [model, tuned, namesake, unlisted] = await Promise.all(
    Array.from({ length: 4 }, () => startModelServer(agentScript)),
  );
  const config = { modelOrigins: [tuned.url, namesake.url], concurrency: 4 };
  home = createDshHome(model.url, [{ id: "spanwheel-rollout", config }]);
  const flags = ["--rollout", "--content", "--agent", "coder", "--url", service.url, "--data", service.data];
  const { notes } = await home.spanwheel("connect", "dsh", ...flags);
  workerArguments = notes.at(-1).split(" dsh ")[1].split(" ");
});

afterAll(async () => {
  await home?.remove();
  await Promise.all([service, model, tuned, namesake, unlisted].map((server) => server?.close()));
});

test("a dsh that runs one task of its own takes no rollout; the worker that connect names does", async () => {
  const queued = rollout("Fetch report 0.");
  expect(await home.run("--profile", "headless", "scenario:own")).toEqual({ code: 0, stdout: "done\n", stderr: "" });
  expect(await service.store.rollouts.lastWorkerAt("coder")).toBeFalsy();

  worker = home.start(workerArguments);
  const run = await queued;
  expect(run, worker.log()).toMatchObject({
    output: "I could not find it.",
    outcome: "ok",
    model: "scripted-1",
    usage: { input_tokens: 200, output_tokens: 20 },
    tool_calls: [{ name: "bash", outcome: "failed", arguments: { command: "ls drafts/report" } }],
  });
  const turn = await operator.get(`/v1/trajectories/${run.trajectory_id}`);
  expect(turn).toMatchObject({ kind: "rollout", environment: "training", conversation_id: `rollout-${turn.run_id}` });
  // What is measured is what a user gets.
  const [[own], [measured]] = [callsFor(model, "scenario:own"), callsFor(model, "Fetch report 0.")];
  expect([measured.messages[0], measured.tools]).toEqual([own.messages[0], own.tools]);
});

test("the model gets a task's history as the messages that they were, and none is run again", async () => {
  const history = historyWith("bash");
  const run = await rollout("Fetch report 1.", { history });
  expect(run, worker.log()).toMatchObject({ tool_calls: [{ arguments: { command: "ls drafts/report" } }] });
  const sent = callsFor(model, "Fetch report 1.").map(({ messages }) => messages.slice(1, history.length + 2));
  const expected = [...history, { role: "user", content: "Fetch report 1." }];
  expect(sent).toEqual([expected, expected]);
  expect(isThere("again")).toBe(false);
  expect(await operator.get(`/v1/trajectories/${run.trajectory_id}`)).toMatchObject({ input: "Fetch report 1." });
});

test("a history that was cut off between a call and its result is still one that a provider takes", async () => {
  const [said, call, result] = historyWith("bash");
  await rollout("Fetch report 2.", { history: [result, said, call] });
  expect(callsFor(model, "Fetch report 2.")[0].messages.slice(1, 5)).toEqual([
    said,
    call,
    { ...result, content: "No result was recorded." },
    { role: "user", content: "Fetch report 2." },
  ]);
  expect(isThere("again")).toBe(false);
});

test("each run gets its arm's prompt and model, and no origin that is not listed is called", async () => {
  const arm = { prompt: { text: LESSON, mode: "replace" as const }, model: endpointAt(tuned) };
  const arms = [
    arm,
    { model: endpointAt(namesake) },
    { model: endpointAt(unlisted) },
    { model: { provider: "no", name: "x" } },
  ];
  expect(await Promise.all(arms.map((one) => rollout("Fetch report 3.", { arm: one }))), worker.log()).toMatchObject([
    { output: "Here it is.", model: "tuned" },
    { output: "I could not find it.", model: "tuned" },
    { excluded: expect.stringContaining("modelOrigins") },
    { excluded: expect.stringContaining("dsh cannot call x") },
  ]);
  const block = releaseBlock(releaseDigest({ agent: "coder", ...arm, lessons_digest: null }), LESSON);
  expect(callsFor(tuned, "Fetch report 3.").map(({ messages }) => textOf(messages[0]))).toEqual([block, block]);
  expect([callsFor(namesake, "Fetch report 3.").length, unlisted.requests]).toEqual([2, []]);
});

test("a sub-agent gets no arm, and one that outlives the task is stopped", async () => {
  const arm = { prompt: { text: LESSON, mode: "append" }, model: endpointAt(tuned) };
  expect(await rollout("scenario:parent", { arm })).toMatchObject({
    tool_calls: [{ name: "subagent", outcome: "ok" }],
  });
  expect(callsFor(model, "scenario:child").map(({ messages }) => textOf(messages[0]))).toEqual([
    expect.not.stringContaining(LESSON),
  ]);
  expect(await rollout("scenario:leaving"), worker.log()).toMatchObject({ output: "done" });
  await expect.poll(sessionsOnDisk).toHaveLength(1);
  expect([isThere("left"), isThere("went-on")]).toEqual([true, false]);
});

// Each of these spends its time waiting for a lease, a rest or a time limit.
test.concurrent.for([
  ["outage", { excluded: expect.stringMatching(/3 attempts.*scripted failure/) }],
  ["stalled", { excluded: expect.stringMatching(/3 attempts.*the model did not answer/) }],
  ["overflow", { outcome: "failed", error: expect.stringContaining("maximum context length") }],
  ["endless", { outcome: "failed", error: "it ran past the time limit of 4 s", tool_calls: [{ outcome: "unknown" }] }],
] as const)("only the agent's own fault is scored: %s", async ([scenario, ending], { expect }) => {
  expect(await rollout(`scenario:${scenario}`, { timeoutMs: 4000 }), worker.log()).toMatchObject(ending);
});

test.concurrent("a run whose lease is lost is aborted", async ({ expect }) => {
  const id = await enqueue("scenario:slow");
  await expect.poll(() => isThere("began")).toBe(true);
  await service.store.rollouts.exclude({ id, state: "leased" }, "taken away");
  const recorded = async () =>
    (await operator.trajectories("kind=rollout")).find(({ input }) => input === "scenario:slow");
  await expect.poll(recorded).toMatchObject({ complete: true, evidence: "aborted" });
  expect(isThere("went-on")).toBe(false);
});

test("a cycle scores both arms of a candidate by their tool calls, and none of it counts as production", async () => {
  const tasks = Array.from({ length: 8 }, (_, number) => ({
    input: `Fetch report ${number + 10}.`,
    expect: { answer_contains: ["Here it is"] },
    split: "holdout",
  }));
  await operator.call("/v1/agents/coder/tasks", { tasks });
  const candidate = await operator.propose("coder", { prompt: { text: LESSON } });
  const flags = ["--candidate", candidate.id, "--no-mine", "--data", service.data];
  const { id, ending } = await spanwheelJson(["improve", "coder", ...flags]);
  expect(ending, ending.note).toMatchObject({ status: "measured" });

  const { arms } = await operator.get(`/v1/cycles/${id}`);
  for (const [{ cells }, isRight, outcome, command, release_digest] of [
    [arms.baseline, false, "failed", "ls drafts/report", null],
    [arms.candidate, true, "ok", "echo archive/report", candidate.digest],
  ]) {
    expect(new Set(cells.map(({ task_id }) => task_id)).size).toBe(tasks.length);
    for (const cell of cells) {
      expect(cell).toMatchObject({ status: "scored", run: { tool_calls: [{ outcome, arguments: { command } }] } });
      expect(cell.verified === 1).toBe(isRight);
      const turn = await operator.get(`/v1/trajectories/${cell.run.trajectory_id}`);
      expect(turn).toMatchObject({ kind: "rollout", release_digest });
    }
  }
  await service.settled();
  const { items } = await operator.get("/v1/trajectories?rollouts=false");
  expect([items.length, (await operator.get("/v1/stats/tools?agent=coder")).items]).toEqual([1, []]);
  // Only the session of the owner's own task is left.
  await expect.poll(sessionsOnDisk).toHaveLength(1);
});

test("a worker that is stopped gives its rollout back at once", async () => {
  const id = await enqueue("scenario:endless");
  const calls = callsFor(model, "scenario:endless").length;
  await expect.poll(() => callsFor(model, "scenario:endless").length).toBe(calls + 1);
  const { code, stderr } = await worker.stop();
  expect([code, stderr]).toEqual([0, expect.not.stringContaining("could not")]);
  expect(await service.store.rollouts.get(id)).toMatchObject({ state: "queued", attempts: 1 });
  await service.store.rollouts.exclude({ id, state: "queued" }, "no longer needed");
});

test("with the recorder off, the worker takes nothing", async () => {
  const off = join(home.folder, "off.yml");
  writeFileSync(off, "- { id: spanwheel-recorder, disabled: true }");
  const idle = home.start([...workerArguments, "--patch", off]);
  await expect.poll(idle.log).toContain("[recorder_missing]");
  await idle.stop();
});

test("under dsh web a task gets the default preset, and waits for no person", async () => {
  const web = await startWeb(home);
  expect(await rollout("scenario:asking"), web.log()).toMatchObject({
    output: "done",
    tool_calls: [
      { name: "ask_user_question", outcome: "failed", error: expect.stringContaining("nobody is there") },
      { name: "bash", outcome: "failed", error: expect.stringContaining("approval") },
    ],
  });
  await web.say(await web.newSession(), "scenario:web");
  await expect.poll(() => callsFor(model, "scenario:web")).toHaveLength(1);
  const [[own], [measured]] = [callsFor(model, "scenario:web"), callsFor(model, "scenario:asking")];
  expect([measured.messages[0], measured.tools]).toEqual([own.messages[0], own.tools]);
  await web.stop();
});
