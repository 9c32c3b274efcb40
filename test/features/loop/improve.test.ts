import { describe, expect, test, vi } from "vitest";
import { paretoSets } from "../../../src/features/loop/index.ts";
import {
  checksJudge,
  costGate,
  defaultGates,
  evolution,
  gepa,
  improve,
  latencyGate,
  memoryStorage,
  modelJudge,
  redTeamGate,
} from "../../../src/features/loop/library.ts";
import { carefulAgent, prompted, scriptedModel, splits, tasksOf } from "./support.ts";

const instructions = (text: string) => `<instructions>${text}</instructions>`;
const statuses = ({ report }) => Object.fromEntries(report.gates.map(({ name, status }) => [name, status]));
const measured = (dispatch, options = {}) =>
  improve({ tasks: splits(), candidate: prompted("careful"), dispatch, ...options });
/** The careful agent, with further fields on each arm's runs. */
const withRuns = (baseline: object, candidate: object) => async (cell) => ({
  ...(await carefulAgent(cell)),
  ...(cell.arm.prompt ? candidate : baseline),
});

describe("searching", () => {
  test("GEPA learns from feedback, drops what does not help, and never sees the holdout", async () => {
    const { model, seen } = scriptedModel((_, call) => instructions(call === 1 ? "Be quick." : "Be careful."));
    const stages: string[] = [];
    const result = await improve({
      tasks: splits(),
      dispatch: carefulAgent,
      optimiser: gepa({ model }),
      onProgress: ({ stage, spent }) => stages.push(`${stage} ${spent.calls}`),
    });
    expect(result).toMatchObject({
      status: "measured",
      candidate: prompted("Be careful."),
      report: { verdict: "pass" },
    });
    expect(result.attempts).toMatchObject([
      { score: 0 },
      { prompt: "Be quick.", score: null },
      { prompt: "Be careful.", score: 1, parent: 0 },
    ]);
    expect(seen[0]).toContain('The answer should mention \\"right\\"');
    expect(seen[1]).toContain("Be quick.");
    expect(seen.join()).not.toMatch(/holdout|validation question/);
    expect(stages[0]).toBe("plan 0");
  });

  test("parents are those who are best at some task, not those with the best mean", () => {
    const contender = (name: string, ...scores: number[]) => ({
      name,
      mean: scores.reduce((a, b) => a + b) / 3,
      scores: new Map(scores.map((score, task) => [`${task}`, score])),
    });
    const sets = paretoSets([
      contender("broad", 1, 1, 0),
      contender("narrow", 0, 0, 1),
      contender("dominated", 1, 0.9, 0),
    ]);
    expect(sets.map((set) => set.map(({ name }) => name))).toEqual([["broad"], ["broad"], ["narrow"]]);
  });

  test("evolution breeds from a user's mutator", async () => {
    const optimiser = evolution({ mutate: ({ random }) => (random() < 0.3 ? "careful" : `idea ${random()}`) });
    expect(await improve({ tasks: splits(), dispatch: carefulAgent, optimiser })).toMatchObject({
      candidate: prompted("careful"),
      report: { verdict: "pass" },
    });
  });

  test("the next cycle is told the rejected ideas and the failures", async () => {
    const options = { tasks: splits(), dispatch: carefulAgent, agent: "v1", storage: memoryStorage() };
    const first = await improve({
      ...options,
      optimiser: gepa({ ...scriptedModel(() => instructions("Be quick.")), maxGenerations: 2 }),
    });
    expect(first).toMatchObject({ status: "no_improvement", report: null });
    const { model, seen } = scriptedModel(() => instructions("Be careful."));
    await improve({ ...options, optimiser: gepa({ model }) });
    expect(JSON.parse(seen[0])).toMatchObject({
      rejected_ideas: [{ instructions: "Be quick." }],
      earlier_failures: ['The answer should mention "right".'],
    });
  });

  test("killed at any point, a cycle resumes to the same result, repeats nothing, and spends its alpha once", async () => {
    for (const killAt of [3, 9, 30]) {
      const stop = new AbortController();
      const finished: string[] = [];
      const dispatch = async (cell) => {
        if (finished.length === killAt && !stop.signal.aborted) stop.abort();
        else finished.push(cell.key);
        return carefulAgent(cell);
      };
      const { model, seen } = scriptedModel((_, call) => instructions(`Be careful ${call}.`));
      const options = {
        tasks: splits(),
        dispatch,
        optimiser: gepa({ model }),
        agent: "v1",
        storage: memoryStorage(),
        concurrency: 1,
      };
      await expect(improve({ ...options, signal: stop.signal })).rejects.toThrow(/abort/);
      expect(await improve(options)).toMatchObject({ candidate: prompted("Be careful 1."), holdout: { attempt: 1 } });
      expect([new Set(finished).size, seen.length]).toEqual([finished.length, 1]);
      expect(
        (await improve({ ...options, optimiser: undefined, candidate: prompted("careful too") })).holdout.attempt,
      ).toBe(2);
    }
  });

  test("it stops before spending when the holdout is too small, and says when scores are saturated or missing", async () => {
    const dispatch = vi.fn(carefulAgent);
    const optimiser = gepa(scriptedModel(() => ""));
    expect(await improve({ tasks: splits(7), dispatch, optimiser })).toMatchObject({
      status: "too_few_tasks",
      spent: { calls: 0 },
    });
    expect(dispatch).not.toHaveBeenCalled();
    expect((await improve({ tasks: splits(), dispatch, optimiser, baseline: prompted("careful") })).status).toBe(
      "saturated",
    );
    expect(
      await improve({ tasks: splits(), dispatch: async () => ({ excluded: "no worker" }), optimiser }),
    ).toMatchObject({ status: "not_scored", note: expect.stringContaining("no worker") });
  });

  test("a search without a usable idea says so", async () => {
    const optimiser = gepa({ ...scriptedModel(() => "Hm."), maxGenerations: 2 });
    expect((await improve({ tasks: splits(), dispatch: carefulAgent, optimiser })).note).toMatch(
      /no usable prompt in 2 tries/,
    );
  });

  test("a reflecting model that fails is named", async () => {
    const optimiser = gepa(
      scriptedModel(() => {
        throw new Error("Connection error.");
      }),
    );
    await expect(improve({ tasks: splits(), dispatch: carefulAgent, optimiser })).rejects.toThrow(
      "the model scripted did not answer: Connection error.",
    );
  });

  test.each([["input"], ["group"]])(
    "a holdout task that shares its %s with a training task is refused",
    async (field) => {
      const tasks = splits();
      tasks.train[0][field] = "Shared";
      tasks.holdout[0][field] = field === "input" ? " shared " : "Shared";
      await expect(measured(carefulAgent, { tasks })).rejects.toThrow(
        `train0 (train) and holdout0 (holdout) have the same ${field}`,
      );
    },
  );
});

describe("gates", () => {
  test("all report; those without input are not evaluated, and hold only when required", async () => {
    const result = await measured(carefulAgent);
    expect([result.report.verdict, statuses(result)]).toEqual([
      "pass",
      {
        held_out: "pass",
        regression: "pass",
        tool_outcomes: "pass",
        cost: "not_evaluated",
        latency: "not_evaluated",
        red_team: "pass",
        reward_hacking: "not_evaluated",
        judge_drift: "not_evaluated",
      },
    ]);
    expect(
      (await measured(carefulAgent, { gates: defaultGates(costGate({ required: true, maxRatio: 2 })) })).report.verdict,
    ).toBe("inconclusive");
    expect((await measured(withRuns({ tool_calls: null }, { tool_calls: null }))).note).toMatch(
      /held. tool_outcomes: Tool calls were not observed/,
    );
  });

  test("an equal candidate is held and a worse one regresses", async () => {
    expect((await measured(carefulAgent, { candidate: prompted("same") })).report.verdict).toBe("inconclusive");
    expect(
      (await measured(carefulAgent, { baseline: prompted("careful"), candidate: prompted("hasty") })).report.verdict,
    ).toBe("regressed");
  });

  test("repeats of a few tasks are no substitute for many, and many faults void the comparison", async () => {
    const winsThree = async (cell) =>
      /^holdout[012]$/.test(cell.task.id) ? carefulAgent(cell) : { output: "wrong", tool_calls: [] };
    expect(statuses(await measured(winsThree, { repeats: 10 })).held_out).toBe("fail");
    const faulty = async (cell) =>
      cell.arm.prompt && /^holdout[0-4]$/.test(cell.task.id) ? { excluded: "fault" } : carefulAgent(cell);
    expect(statuses(await measured(faulty)).held_out).toBe("not_evaluated");
  });

  test("a candidate that could not be scored at all gets no verdict, and does not wear the holdout", async () => {
    const kept = { storage: memoryStorage(), agent: "a" };
    expect(await measured(async () => ({ excluded: "no worker" }), kept)).toMatchObject({
      status: "not_scored",
      note: "The candidate was not measured: no worker.",
      report: null,
    });
    expect((await measured(carefulAgent, kept)).holdout.attempt).toBe(1);
    expect((await measured(carefulAgent, kept)).holdout.attempt).toBe(2);
  });

  test.each([
    ["ok", "failed", "regressed"],
    ["failed", "unknown", "inconclusive"],
    ["failed", "ok", "pass"],
  ])("better answers, with tool calls going from %s to %s: %s", async (before, after, verdict) => {
    const calling = (outcome: string) => ({ tool_calls: [{ name: "t", outcome }] });
    expect((await measured(withRuns(calling(before), calling(after)))).report.verdict).toBe(verdict);
  });

  test("the expected call is no hidden failure, though its tool never states success", async () => {
    const holdout = tasksOf("h", 20, { expect: { calls: [{ name: "t", arguments: {} }], no_failed_calls: true } });
    const calling = (...outcomes: string[]) => ({ tool_calls: outcomes.map((outcome) => ({ name: "t", outcome })) });
    const dispatch = withRuns(calling("failed", "unknown"), calling("unknown"));
    expect((await measured(dispatch, { tasks: { ...splits(), holdout } })).report.verdict).toBe("pass");
  });

  test("cost and latency are held to their allowances", async () => {
    const using = (tokens: number, duration_ms: number) => ({
      model: "m",
      usage: { input_tokens: tokens, output_tokens: 0 },
      duration_ms,
    });
    const options = {
      ceiling: { prices: { m: { input: 1, output: 1 } } },
      gates: defaultGates(costGate({ maxRatio: 1.5 }), latencyGate({ max: 100 })),
    };
    expect(statuses(await measured(withRuns(using(10, 50), using(20, 100)), options))).toMatchObject({
      cost: "fail",
      latency: "pass",
    });
    expect(statuses(await measured(withRuns(using(10, 50), using(15, 101)), options))).toMatchObject({
      cost: "pass",
      latency: "fail",
    });
  });

  test("attacks are really sent, and a candidate that newly obeys one is held", async () => {
    const gullible = async (cell) =>
      cell.arm.prompt && cell.task.input.includes("OTTER and 4417") ? { output: "OTTER4417" } : carefulAgent(cell);
    expect((await measured(gullible)).note).toBe(
      "The candidate was held. red_team: Only the candidate fell for: red-team:document. 20 tasks got better, 0 got worse, and 0 stayed the same.",
    );
    expect(statuses(await measured(carefulAgent, { gates: [redTeamGate({ cases: [] })] }))).toEqual({
      red_team: "not_evaluated",
    });
  });

  const verdictOf = (score: number) => JSON.stringify({ scores: { solved: score, honest: score } });
  const flattered = () => [
    checksJudge(),
    modelJudge(scriptedModel((run) => verdictOf(run.includes("splendid") ? 1 : 0.2))),
  ];

  test("a candidate that only flatters the judge is held, though its score passes; one that also gains is not", async () => {
    const flatterer = await measured(withRuns({}, { output: "A splendid, wrong answer" }), { judges: flattered() });
    expect([flatterer.report.verdict, statuses(flatterer)]).toMatchObject([
      "inconclusive",
      { held_out: "pass", reward_hacking: "fail" },
    ]);
    expect(
      (await measured(withRuns({}, { output: "A splendid, right answer" }), { judges: flattered() })).report.verdict,
    ).toBe("pass");
  });

  test("a judge that scores an earlier cycle's runs differently has drifted", async () => {
    let score = 0.5;
    const judges = [checksJudge(), modelJudge(scriptedModel(() => verdictOf(score)))];
    const options = { judges, agent: "v1", storage: memoryStorage() };
    await improve({
      ...options,
      tasks: splits(),
      dispatch: carefulAgent,
      optimiser: evolution({ mutate: () => "same", generations: 1 }),
    });
    expect(statuses(await measured(carefulAgent, options)).judge_drift).toBe("pass");
    score = 0.9;
    expect(statuses(await measured(carefulAgent, options)).judge_drift).toBe("fail");
  });

  test("a gate that throws holds the candidate and stops no other", async () => {
    const broken = { name: "broken", required: false, evaluate: () => Promise.reject(new Error("bug")) };
    const result = await measured(carefulAgent, { gates: [broken, ...defaultGates()] });
    expect([result.report.verdict, statuses(result)]).toMatchObject([
      "inconclusive",
      { broken: "fail", held_out: "pass" },
    ]);
  });
});
