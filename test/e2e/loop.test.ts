// Both models are scripted, so this shows that the loop is connected, and nothing about gains on a real model.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { Arm } from "../../src/api/campaigns.ts";
import type { HistoryMessage } from "../../src/api/messages.ts";
import { rolloutDispatch } from "../../src/features/loop/index.ts";
import { splitOf } from "../../src/features/tasks/index.ts";
import { newId } from "../../src/lib/ids.ts";
import { releaseBlock, releaseDigest } from "../../src/model/release.ts";
import { SPLITS } from "../../src/model/tasks.ts";
import { ORDER } from "../features/loop/rollouts/support.ts";
import { spanwheelJson } from "../support/cli.ts";
import { signedInOperator } from "../support/operator.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { byScenario, type ModelServer, type Script, startModelServer, textOf } from "./support/model-server.ts";
import { createHome, type Gateway, type Home, startGateway } from "./support/openclaw.ts";
import { historyWith } from "./support/rollouts.ts";

const LESSON = "Reports are kept in the archive folder.";
/** The fewest that a search and a pass need. */
const CONVERSATIONS = { train: 1, validation: 1, holdout: 8 };
const keys = Array.from({ length: 100 }, (_, number) => `agent:main:customer-${number}`);
const sessions = SPLITS.flatMap((split) =>
  keys.filter((group) => splitOf({ input: "", group }) === split).slice(0, CONVERSATIONS[split]),
);

const exec = (command: string) => ({ calls: [["exec", { command }]] as [string, object][] });
const scenarios = byScenario({
  outage: [{ status: 400 }],
  slow: [exec("touch began; sleep 600"), exec("touch went-on")],
});

/** Looks for a report in the wrong place unless its system prompt says where they are. */
const agentScript: Script = (request) => {
  const { messages } = request;
  const asked = messages.findLastIndex((message) => message.role === "user" && /Fetch report/.test(textOf(message)));
  if (asked < 0) return scenarios(request);
  const result = messages.slice(asked).find(({ role }) => role === "tool");
  if (!result) return exec(textOf(messages[0]).includes(LESSON) ? "echo archive/report" : "ls drafts/report");
  return { text: textOf(result).includes("archive/report") ? "Here it is." : "I could not find it." };
};

/** Finds the lesson only in evidence that shows the failed command. */
const reflectingScript: Script = ({ messages }) => {
  const evidence = textOf(messages[1]);
  const sawFailure = evidence.includes("ls drafts/report") && evidence.includes("No such file");
  return { text: `<instructions>${sawFailure ? LESSON : "Try harder."}</instructions>` };
};

let service: TestService;
let operator: Awaited<ReturnType<typeof signedInOperator>>;
let [model, tuned, unlisted, reflecting]: ModelServer[] = [];
let [productionHome, trainingHome]: Home[] = [];
let [production, training]: Gateway[] = [];
let queuedEarly: ReturnType<typeof rollout>;
let firstReplies: Promise<{ answer?: string }[]>;

const cli = (...args: string[]) => spanwheelJson([...args, "--data", service.data]);

function rollout(input: string, arm: Partial<Arm> = {}, history: HistoryMessage[] = []) {
  const dispatch = rolloutDispatch(service.store, {
    agent: "main",
    campaignId: newId("campaign"),
    patienceMs: 600_000,
  });
  return dispatch({
    key: input,
    task: { id: "t", input, history },
    arm: { prompt: null, model: null, ...arm },
    repeat: 0,
    seed: 1,
  });
}

const endpointAt = (base_url: string) => ({
  name: "tuned",
  base_url,
  api: "openai-completions",
  context_window: 128_000,
  max_tokens: 4096,
});

beforeAll(async () => {
  service = await startTestService();
  operator = await signedInOperator(service.url, service.store);
  [model, tuned, unlisted, reflecting] = await Promise.all(
    [agentScript, agentScript, agentScript, reflectingScript].map(startModelServer),
  );
  const homeWith = (entries: object) =>
    createHome(model.url, (config) => ({ ...config, plugins: { ...config.plugins, entries } }));
  productionHome = homeWith({ "spanwheel-apply": { config: { pollSeconds: 1 } } });
  trainingHome = homeWith({ "spanwheel-rollout": { config: { modelOrigins: [tuned.url], concurrency: 4 } } });
  const start = async (home: Home, flag: string) => {
    const flags = [flag, "--content", "--url", service.url, "--data", service.data];
    await spanwheelJson(["connect", "openclaw", ...flags], { env: home.env });
    return startGateway(home);
  };
  queuedEarly = rollout("Fetch report 0.");
  [production, training] = await Promise.all([start(productionHome, "--apply"), start(trainingHome, "--rollout")]);
  // Asked now, so that both gateways get over their slow first turn at once.
  firstReplies = Promise.all(sessions.map((key, number) => production.ask(key, `Fetch report ${number + 1}.`)));
});

afterAll(async () => {
  await Promise.all([production?.stop(), training?.stop()]);
  await Promise.all([service, model, tuned, unlisted, reflecting].map((server) => server?.close()));
  for (const home of [productionHome, trainingHome]) home?.remove();
});

test("the worker runs what was queued before it started, and the run is joined to its trajectory", async () => {
  const run = await queuedEarly;
  expect(run, training.log()).toMatchObject({
    output: "I could not find it.",
    outcome: "ok",
    model: "base",
    usage: { input_tokens: 200, output_tokens: 20 },
    tool_calls: [{ name: "exec", outcome: "failed", arguments: { command: "ls drafts/report" } }],
  });
  expect(await operator.get(`/v1/trajectories/${run.trajectory_id}`)).toMatchObject({
    agent: "main",
    kind: "rollout",
    environment: "training",
    conversation_id: expect.stringMatching(/^agent:main:rollout-/),
  });
});

// Each of these spends much of its time waiting for a lease, a rest or a recorder's batch.
test.concurrent("a rollout gets the arm's prompt and model and the task's history, and calls no origin that is not listed", async ({
  expect,
}) => {
  const arm = { prompt: { text: LESSON, mode: "replace" as const }, model: endpointAt(tuned.url) };
  const history = historyWith("exec");
  const run = await rollout("Fetch report 0.", arm, history);
  expect(run, training.log()).toMatchObject({
    output: "Here it is.",
    model: "tuned",
    tool_calls: [{ arguments: { command: "echo archive/report" } }],
  });
  const framed = /<spanwheel-earlier-conversation>\n.*\n([^<]*)\n<\/spanwheel-earlier-conversation>[^<]*Fetch report 0/;
  const told = tuned.requests.map(({ messages }) => framed.exec(messages.map(textOf).join())?.[1].split("\n"));
  expect(told.map((lines) => lines?.map((line) => JSON.parse(line)))).toEqual([history, history]);
  expect(existsSync(join(trainingHome.workspace, "again"))).toBe(false);
  expect(await operator.get(`/v1/trajectories/${run.trajectory_id}`)).toMatchObject({ input: "Fetch report 0." });
  const digest = releaseDigest({ agent: "main", ...arm, lessons_digest: null });
  expect(textOf(tuned.requests[0].messages[0]).startsWith(releaseBlock(digest, LESSON))).toBe(true);

  const refused = await rollout("Fetch report 0.", { model: endpointAt(unlisted.url) });
  expect([refused, unlisted.requests]).toEqual([{ excluded: expect.stringContaining("modelOrigins") }, []]);
});

test.concurrent("a run whose model fails is excluded, instead of scored", async ({ expect }) => {
  expect(await rollout("scenario:outage")).toEqual({
    excluded: expect.stringMatching(/3 attempts.*scripted failure/),
  });
});

test.concurrent("a run whose lease is lost is aborted", async ({ expect }) => {
  const cell = { agent: "main", campaignId: newId("campaign"), key: "slow" };
  const id = await service.store.rollouts.enqueue(cell, { ...ORDER, task: { ...ORDER.task, input: "scenario:slow" } });
  await expect.poll(() => existsSync(join(trainingHome.workspace, "began"))).toBe(true);
  await service.store.rollouts.exclude({ id, state: "leased" }, "taken away");
  const recorded = async () =>
    (await operator.trajectories("kind=rollout")).find(({ input }) => input === "scenario:slow");
  await expect.poll(recorded).toMatchObject({ complete: true, evidence: "aborted" });
  expect(existsSync(join(trainingHome.workspace, "went-on"))).toBe(false);
});

test.concurrent("failing turns become tasks, rollouts and a gated candidate, whose approval changes the next turn", async ({
  expect,
}) => {
  expect((await firstReplies).map(({ answer }) => answer)).toEqual(sessions.map(() => "I could not find it."));
  const wholeTurns = async () => (await operator.trajectories("kind=user")).filter(({ complete }) => complete);
  await expect.poll(wholeTurns).toHaveLength(sessions.length);
  // A turn is read from its spans, and mining goes by the list, which follows a moment later.
  await service.settled();

  await operator.call("/v1/agents/main/tasks/mine", {});
  const { items: tasks } = await operator.get("/v1/agents/main/tasks");
  expect(tasks.map(({ group }) => group).sort()).toEqual(sessions.toSorted());

  await cli("improve-settings", "main", "--model", "reflector", "--model-url", reflecting.url);
  const { ending } = await cli("improve", "main");
  expect(ending, ending.note).toMatchObject({ status: "measured", result: { report: { verdict: "pass" } } });
  expect(ending.result.report.gates).toEqual(
    expect.arrayContaining([
      expect.objectContaining({
        name: "held_out",
        details: expect.objectContaining({ wins: 8, losses: 0, voided: 0 }),
      }),
      expect.objectContaining({ name: "tool_outcomes", details: expect.objectContaining({ failed: [1, 0] }) }),
    ]),
  );
  // Dozens of rollouts ran under the same agent's name, and none counts as production.
  expect((await operator.get("/v1/stats/tools?agent=main")).items).toMatchObject([{ ok: 0, failed: sessions.length }]);

  const candidate = await operator.get(`/v1/releases/${ending.release_id}`);
  expect(candidate).toMatchObject({ status: "candidate", prompt: { text: LESSON }, concerns: [] });
  expect((await production.ask(sessions[0], "Fetch report 98.")).answer).toBe("I could not find it.");

  await operator.approve(candidate);
  const kept = join(productionHome.folder, "spanwheel", "release.json");
  await expect.poll(() => readFileSync(kept, "utf8")).toContain(candidate.digest);
  const { answer, runId } = await production.ask(sessions[0], "Fetch report 99.");
  expect(answer).toBe("Here it is.");
  await expect
    .poll(async () => (await wholeTurns()).find(({ run_id }) => run_id === runId))
    .toMatchObject({ release_id: candidate.id, tool_calls: [{ outcome: "ok" }] });
}, 900_000);
