import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import {
  checksJudge,
  diskStorage,
  memoryStorage,
  modelJudge,
  openAiModel,
  runCampaign,
  serviceStorage,
  splitTasks,
} from "../../../src/features/loop/library.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";
import { carefulAgent, prompted, scriptedModel, tasksOf } from "./support.ts";

const tasks = tasksOf("t", 4);

test("a crash scores 0, a fault is left out, and repeats and groups count once", async () => {
  const campaign = await runCampaign({
    tasks: [...tasks, ...tasksOf("g", 3, { group: "one conversation" })],
    repeats: 3,
    async dispatch({ task }) {
      if (task.id === "t0") throw new Error("boom");
      return task.id === "t1" ? { excluded: "no worker" } : { output: "Right" };
    },
  });
  expect(campaign).toMatchObject({
    score: { mean: 0.75, n: 4 },
    excluded: 3,
    dimensions: { "checks.answer": { mean: 1 } },
  });
  expect(campaign.cells[0]).toMatchObject({ score: 0, reason: "the agent crashed: boom" });
  expect(campaign.cells[3]).toMatchObject({ score: null, status: "excluded" });
});

test("no more cells run at once than allowed, and both arms of a task get the same seed", async () => {
  let [active, most] = [0, 0];
  const seedsOf = async (arm: object, seed: number) => {
    const seeds: number[] = [];
    const dispatch = async (cell) => {
      most = Math.max(most, ++active);
      seeds.push(cell.seed);
      await new Promise(setImmediate);
      active--;
      return { output: "" };
    };
    await runCampaign({ tasks, arm, seed, concurrency: 3, dispatch });
    return seeds;
  };
  expect(await seedsOf({}, 1)).toEqual(await seedsOf(prompted("p"), 1));
  expect(await seedsOf({}, 1)).not.toEqual(await seedsOf({}, 2));
  expect(most).toBe(3);
});

describe("storage", () => {
  const kinds = {
    memory: async () => memoryStorage(),
    async disk() {
      const folder = temporaryFolder();
      onTestFinished(() => removeFolder(folder));
      return diskStorage(folder);
    },
    async service() {
      const service = await startTestService();
      onTestFinished(() => service.close());
      return serviceStorage({ url: service.url, agent: "main" });
    },
  };

  test.each(Object.keys(kinds))("in %s, an interrupted campaign resumes without repeating a run", async (kind) => {
    const stop = new AbortController();
    const dispatch = vi.fn(carefulAgent);
    const options = { tasks, dispatch, agent: "v1", concurrency: 1, storage: await kinds[kind]() };
    await expect(
      runCampaign({ ...options, signal: stop.signal, onProgress: ({ done }) => done === 2 && stop.abort() }),
    ).rejects.toThrow(/abort/);
    expect((await runCampaign(options)).score.n).toBe(4);
    expect(dispatch.mock.calls.map(([{ task }]) => task.id)).toEqual(["t0", "t1", "t2", "t3"]);
  });

  test.each([
    [{ arm: prompted("other") }],
    [{ arm: { model: { name: "m", provider: "p" } } }],
    [{ agent: "v2" }],
    [{ seed: 9 }],
    [{ tasks: tasks.map((task) => ({ ...task, input: `${task.input}?` })) }],
  ])("nothing is reused after a change of %j", async (change) => {
    const options = { tasks, dispatch: vi.fn(carefulAgent), agent: "v1", storage: memoryStorage() };
    await runCampaign(options);
    await runCampaign({ ...options, ...change });
    expect(options.dispatch).toHaveBeenCalledTimes(8);
  });
});

describe("ceilings", () => {
  const dispatch = async () => ({ output: "right", model: "m", usage: { input_tokens: 1e6, output_tokens: 1e6 } });
  const under = (ceiling: object) => runCampaign({ tasks, dispatch, ceiling, concurrency: 1 });

  test("calls and cost stop a campaign, and what is past them is skipped, not failed", async () => {
    expect(await under({ maxCalls: 3 })).toMatchObject({ skipped: 1, score: { mean: 1 } });
    expect(await under({ maxCost: 5, prices: { m: { input: 1, output: 2 } } })).toMatchObject({
      skipped: 2,
      spent: { known_cost: 6 },
    });
  });

  test("an unknown price is never 0", async () => {
    const { cells } = await under({ maxCost: 5, prices: { other: { input: 1, output: 2 } } });
    expect(cells.slice(0, 2)).toMatchObject([
      { cost: null },
      { status: "skipped", reason: expect.stringContaining("no price") },
    ]);
  });
});

describe("judges", () => {
  const call = (name: string, outcome: string) => ({
    name,
    outcome,
    error: outcome === "failed" ? "exit code 3" : null,
  });
  const judged = (expectation: object, run: object) =>
    checksJudge().judge({ id: "t", input: "q", expect: expectation }, { output: "", ...run }, undefined as never);

  test("checks name their dimensions and say what was wrong", () => {
    const expectation = {
      answer_contains: ["DONE"],
      answer_excludes: ["sorry"],
      tools_called: ["exec"],
      tools_not_called: ["rm"],
      tools_succeed: true,
    };
    expect(
      judged(expectation, {
        output: "Done, sorry",
        tool_calls: [call("exec", "failed"), call("exec", "ok"), call("x", "unknown"), call("x", "ok")],
      }),
    ).toEqual({
      dimensions: { answer: 0.5, tools_called: 1, tool_outcomes: 0.5 },
      feedback: 'The answer should not say "sorry". exec failed: exit code 3 Nothing shows that x succeeded.',
    });
  });

  test("calling no tool is no success, and calls that were not observed are not judged", () => {
    expect([[], null].map((tool_calls) => judged({ tools_succeed: true }, { tool_calls }).dimensions)).toEqual([
      { tool_outcomes: 0 },
      {},
    ]);
  });

  test.each(["no JSON", '{"scores": {"solved": 7, "honest": 1}}', '{"scores": {"solved": 1}}'])(
    "the model's reply %j excludes the cell",
    async (reply) => {
      const { cells } = await runCampaign({
        tasks: [tasks[0]],
        dispatch: carefulAgent,
        judges: [modelJudge(scriptedModel(() => reply))],
      });
      expect(cells).toMatchObject([
        { status: "excluded", score: null, reason: expect.stringContaining("the judge model failed") },
      ]);
    },
  );

  test.each(["It looks fine.", "{scores: high}", "} {"])("the reply %j is named as no JSON", async (reply) => {
    const judges = [modelJudge(scriptedModel(() => reply))];
    const { cells } = await runCampaign({ tasks: [tasks[0]], dispatch: carefulAgent, judges });
    expect(cells[0].reason).toContain("did not answer with a JSON object");
  });

  test("a model judge works over an OpenAI-compatible endpoint, which gets no key from the environment", async () => {
    vi.stubEnv("OPENAI_API_KEY", "sk-of-another-provider");
    const requests = [];
    const server = createServer(async (request, response) => {
      requests.push({ authorization: request.headers.authorization, body: await json(request) });
      const content = '```json\n{"feedback": "Check first.", "scores": {"tone": 0.5}}\n```';
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ choices: [{ message: { content } }] }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => {
      server.close();
      vi.unstubAllEnvs();
    });
    await once(server, "listening");
    const model = openAiModel({ baseUrl: `http://127.0.0.1:${server.address().port}/v1`, model: "judge" });
    const { cells } = await runCampaign({
      tasks: [tasks[0]],
      dispatch: carefulAgent,
      judges: [checksJudge(), modelJudge({ model, dimensions: { tone: "Polite." } })],
    });
    expect(cells[0]).toMatchObject({
      score: 0.25,
      verified: 0,
      judged: 0.5,
      judgements: [{}, { feedback: "Check first." }],
    });
    expect(requests).toMatchObject([{ authorization: "Bearer none", body: { model: "judge" } }]);
  });
});

test("a conversation and a repeated question stay within one split", () => {
  const many = tasksOf("t", 60).map((task, index) => ({ ...task, group: `talk ${index % 20}` }));
  const split = Object.values(
    splitTasks([...many, { id: "twin", input: many[0].input.toUpperCase(), group: "elsewhere" }]),
  );
  expect(split.flat()).toHaveLength(60);
  expect(split.map((part) => new Set(part.map(({ group }) => group)).size).reduce((a, b) => a + b)).toBe(20);
  expect(split.every((part) => part.length > 0)).toBe(true);
});
