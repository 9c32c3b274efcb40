// Scripted agents, whose large model costs ten times what the small one does.
import { expect, test } from "vitest";
import { noWorseRate } from "../../../bench/simulations/no-worse.ts";
import { chanceToShowWithin, evolution, improve, memoryStorage } from "../../../src/features/loop/library.ts";
import { tasksOf } from "./support.ts";

const small = { model: { provider: "own", name: "small" } };
const prices = { large: { input: 10, output: 10 }, small: { input: 1, output: 1 } };
const tokens = (input_tokens: number) => ({ usage: { input_tokens, output_tokens: 0 } });
const always = () => ({});

/** Each arm is right unless its function, of the task's number, says otherwise. */
const measured = (candidate: (at: number) => object = always, { baseline = always, size = 120, ...options } = {}) =>
  improve({
    tasks: { train: [], validation: [], holdout: tasksOf("t", size) },
    candidate: small,
    goal: "cheaper",
    ceiling: { prices },
    dispatch: async ({ arm, task }) => ({
      output: "right",
      tool_calls: [],
      model: arm.model?.name ?? "large",
      ...tokens(1000),
      ...(/^t\d/.test(task.id) && (arm.model ? candidate : baseline)(Number(task.id.slice(1)))),
    }),
    ...options,
  });
const gate = ({ report }, name: string) => report.gates.find((one) => one.name === name);
const wrongIf = (holds: (at: number) => boolean) => (at: number) => (holds(at) ? { output: "wrong" } : {});

test("an equal, cheaper model passes with its margin stated, and would not pass as better", async () => {
  const result = await measured();
  expect(result.report).toMatchObject({ verdict: "pass", goal: "cheaper", margin: 0.05 });
  expect(result.note).toMatch(/no worse \(within 5 points\), and cheaper\. It was not shown to be better/);
  expect(gate(result, "held_out").summary).toMatch(/^No worse, within 5 points/);
  expect(gate(result, "saving").details.share).toBeCloseTo(0.9);
  const { report } = await measured(always, { goal: "better" });
  expect([report.verdict, report.margin]).toEqual(["inconclusive", undefined]);
});

test("a holdout that is too small is not spent, and the size that the note names is just enough", async () => {
  const { status, note, holdout, spent } = await measured(always, { size: 40 });
  const size = holdout.no_worse.units_needed;
  expect([status, spent.calls]).toEqual(["too_few_tasks", 0]);
  expect(note).toContain(`cannot show that a candidate is no worse, within 5 points: that takes at least ${size}`);
  expect((await measured(always, { size: size - 1 })).status).toBe("too_few_tasks");
  expect((await measured(always, { size })).report.verdict).toBe("pass");
});

test("each try spends alpha, whatever its goal", async () => {
  const shared = { agent: "v1", storage: memoryStorage(), margin: 0.25, size: 30 };
  const alphas = [];
  for (const goal of ["cheaper", "better", "cheaper"])
    alphas.push((await measured(always, { ...shared, goal })).holdout.alpha);
  expect(alphas.map((alpha) => Math.round(1 / alpha))).toEqual([40, 120, 240]);
});

test("it may break the margin's share of what worked and no more, whatever it gains", async () => {
  const options = { baseline: wrongIf((at) => at >= 100), margin: 0.1 };
  const [ten, eleven] = [
    await measured(
      wrongIf((at) => at < 10),
      options,
    ),
    await measured(
      wrongIf((at) => at < 11),
      options,
    ),
  ];
  expect(ten.report.verdict).toBe("pass");
  expect(gate(ten, "regression").summary).toMatch(/broke 10 of the 100.*margin of 10 points allows 10/);
  expect([gate(eleven, "held_out").status, gate(eleven, "regression").status]).toEqual(["pass", "fail"]);
});

test("only a sure loss beyond the margin is a regression", async () => {
  const losing = async (every: number) =>
    (
      await measured(
        wrongIf((at) => at % every === 0),
        { margin: 0.25 },
      )
    ).report.verdict;
  expect([await losing(10), await losing(4), await losing(1)]).toEqual(["pass", "inconclusive", "regressed"]);
});

test("doing nothing never wins, even where no gate was asked for", async () => {
  const idle = () => ({ output: "", ...tokens(1) });
  const poor = await measured(idle, { baseline: wrongIf((at) => at > 3), gates: [] });
  expect(gate(poor, "held_out")).toMatchObject({ status: "not_evaluated", required: true });
  // These checks are met by silence.
  const holdout = tasksOf("t", 120, { expect: { tools_not_called: ["refund"] } });
  const lax = await measured(idle, { tasks: { train: [], validation: [], holdout }, gates: [] });
  expect(lax.report.gates.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "held_out pass",
    "saving fail",
    "regression fail",
  ]);
});

test.each([
  ["is too small", () => tokens(9500), always],
  ["is not sure", (at) => tokens(at === 0 ? 1 : at % 2 ? 9000 : 11_000), (at) => (at === 0 ? tokens(1e6) : {})],
  ["one dear run undoes", (at) => tokens(at === 0 ? 1e7 : 1000), always],
  [
    "comes of giving up",
    (at) => (at % 2 ? { output: "no", ...tokens(1) } : tokens(10_000)),
    wrongIf((at) => at % 2 === 1),
  ],
])("a saving that %s fails", async (_, candidate, baseline) => {
  const result = await measured(candidate, { baseline });
  expect([gate(result, "held_out").status, gate(result, "saving").status]).toEqual(["pass", "fail"]);
});

test("an unknown price is no saving, and the note says how to set one", async () => {
  const { report, note } = await measured(always, { ceiling: { prices: { large: prices.large } } });
  expect(report.verdict).toBe("inconclusive");
  expect(note).toMatch(/120 runs of small have no price.*setting prices/);
});

test("tasks that only the candidate's server fails on count against it", async () => {
  const result = await measured((at) => (at % 10 === 0 ? { excluded: "out of memory" } : {}));
  expect(gate(result, "held_out")).toMatchObject({ status: "fail", regressed: false, details: { losses: 12 } });
});

test("a search, or a margin that means nothing, is refused", async () => {
  const optimiser = evolution({ mutate: () => "idea" });
  await expect(measured(always, { candidate: undefined, optimiser })).rejects.toThrow("needs a candidate");
  await expect(measured(always, { margin: 5 })).rejects.toThrow(/margin/);
  await expect(measured(always, { goal: "cheap" })).rejects.toThrow(/goal/);
});

test.each([
  [0.05, 0.05],
  [0.1, 0.3],
  [0.25, 1],
])(
  "in simulation, a candidate at a margin of %d passes under alpha, if arms disagree on %d",
  (margin, disagreement) => {
    expect(noWorseRate({ tasks: 150, margin, disagreement, loss: margin, runs: 600 })).toBeLessThanOrEqual(0.025);
  },
);

test("in simulation, an equal candidate passes more often on a larger holdout, as the plan says", () => {
  const rates = [50, 200].map((tasks) => {
    const rate = noWorseRate({ tasks, margin: 0.1, disagreement: 0.1, runs: 300 });
    expect(Math.abs(chanceToShowWithin(tasks, 0.1, 0.025) - rate)).toBeLessThan(0.1);
    return rate;
  });
  expect([rates[0] < 0.4, rates[1] > 0.85]).toEqual([true, true]);
});
