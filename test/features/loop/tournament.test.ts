// Scripted agents. A candidate's prompt says on how many tasks in ten it is right, and what a run costs.
import { expect, test } from "vitest";
import { FIELDS, simulateTournaments } from "../../../bench/simulations/tournament.ts";
import { improve, memoryStorage } from "../../../src/features/loop/library.ts";
import { bradleyTerry } from "../../../src/lib/bradley-terry.ts";
import { prompted, tasksOf } from "./support.ts";

const contender = (id: string, right: number, cost: number | string = 1) => ({
  id,
  ...prompted(`${right} ${cost} ${id}`),
});

async function scripted({ arm, task }) {
  const [right, cost, id] = (arm.prompt?.text ?? "5 1").split(" ");
  if (id === "down") return { excluded: "no such model" };
  const answer = Number(task.id.at(-1)) < Number(right) ? "right" : "wrong";
  return { output: id === "silent" ? "" : answer, tool_calls: [], cost_usd: cost === "unknown" ? null : Number(cost) };
}

const splits = (validation = tasksOf("validation", 60)) => ({ train: [], validation, holdout: tasksOf("holdout", 30) });
const FIELD = [contender("poor", 0), contender("fair", 8), contender("best", 9), contender("same", 5)];
const played = (options = {}) => improve({ tasks: splits(), candidates: FIELD, dispatch: scripted, ...options });
const fates = ({ tournament }) => Object.fromEntries(tournament.standings.map(({ id, dropped }) => [id, dropped]));

test("clear losers are dropped early, and only the winner meets the holdout", async () => {
  const calls = [];
  const result = await played({ dispatch: (cell) => calls.push(cell) && scripted(cell) });
  const { standings, winner, runs, most_runs } = result.tournament;
  expect([winner, result.candidate.prompt, result.report.verdict]).toEqual(["best", FIELD[2].prompt, "pass"]);
  expect([standings[0].id, standings.at(-1).id]).toEqual(["best", "poor"]);
  expect(standings.at(-1)).toMatchObject({ dropped: "it was clearly behind the leader", score: { n: 10 } });
  expect(standings.find(({ id }) => id === null).rating).toMatchObject({ mean: 0, low: 0, high: 0 });
  const on = (split: string) => calls.filter(({ task }) => task.id.startsWith(split));
  expect([runs, most_runs, runs < 250]).toEqual([on("validation").length, 300, true]);
  expect(new Set(on("holdout").map(({ arm }) => arm.prompt?.text))).toEqual(new Set([undefined, "9 1 best"]));
});

test("if none beats the baseline, the holdout is not spent", async () => {
  const shared = { agent: "v1", storage: memoryStorage() };
  const result = await played({
    ...shared,
    candidates: [contender("poor", 0), contender("same", 5), contender("down", 10)],
  });
  expect([result.status, result.tournament.winner, result.report]).toEqual(["no_improvement", null, null]);
  expect(fates(result)).toMatchObject({
    same: "it did not beat the baseline",
    down: "too many of its runs got no score",
  });
  expect((await played(shared)).holdout.attempt).toBe(1);
});

test("with the goal cheaper, the cheapest that is no worse wins, and never one that is idle or has no price", async () => {
  const candidates = [
    contender("best", 10, 0.8),
    contender("thrifty", 5, 0.2),
    contender("poor", 0, 0.01),
    contender("dear", 10, 2),
    contender("unpriced", 10, "unknown"),
    contender("silent", 10, 0),
  ];
  const result = await played({ candidates, goal: "cheaper", margin: 0.2 });
  expect([result.tournament.winner, result.report.verdict, result.report.goal]).toEqual(["thrifty", "pass", "cheaper"]);
  expect(fates(result)).toMatchObject({
    poor: expect.stringMatching(/margin|too little/),
    dear: "it clearly saves too little",
    unpriced: expect.stringContaining("price"),
    silent: expect.stringContaining("stays silent"),
  });
  expect(result.tournament.standings.find(({ id }) => id === "unpriced").cost_usd).toBeNull();
});

test("the tasks of one group are one sample", async () => {
  const grouped = (size: number) =>
    tasksOf("validation", 60).map((task, at) => ({ ...task, group: `${Math.floor(at / size)}` }));
  const { tournament } = await played({ tasks: splits(grouped(10)) });
  expect(tournament.standings.map(({ rating }) => rating.n)).toEqual([6, 6, 6, 6, 6]);
  expect(await played({ tasks: splits(grouped(15)) })).toMatchObject({ status: "too_few_tasks", spent: { calls: 0 } });
});

test("a ceiling on calls ends the rounds in time for the holdout, and one on cost leaves the holdout unspent", async () => {
  const tight = await played({ ceiling: { maxCalls: 140 } });
  expect([tight.tournament.runs, tight.arms.candidate.skipped, tight.report.verdict]).toEqual([50, 0, "pass"]);
  expect(tight.note).toContain("ended it early");
  expect(await played({ ceiling: { maxCalls: 100 } })).toMatchObject({ status: "not_scored", spent: { calls: 0 } });
  expect(await played({ ceiling: { maxCost: 60 } })).toMatchObject({
    status: "not_scored",
    tournament: { winner: null },
  });
});

test.each(["validation", "holdout"])(
  "stopped on %s, it resumes, repeats no run, and spends alpha once",
  async (split) => {
    const [stop, keys] = [new AbortController(), []];
    const shared = { agent: "v1", storage: memoryStorage(), concurrency: 1 };
    // Its server is back after the stop, which must not bring a second winner to the holdout.
    const candidates = [...FIELD, contender("down", 10)];
    let seen = 0;
    async function dispatch(cell) {
      if (cell.task.id.startsWith(split) && ++seen === 25) stop.abort();
      const isBack = stop.signal.aborted && split === "holdout" && cell.arm.prompt?.text.endsWith("down");
      const run = isBack ? { output: "right" } : await scripted(cell);
      if (!("excluded" in run || cell.signal?.aborted)) keys.push(cell.key);
      return run;
    }
    await expect(played({ ...shared, candidates, dispatch, signal: stop.signal })).rejects.toThrow();
    const resumed = await played({ ...shared, candidates, dispatch });
    expect([resumed.tournament.winner, resumed.holdout.attempt, new Set(keys).size]).toEqual(["best", 1, keys.length]);
  },
);

test.each([
  [[FIELD[0]], "2 to 20"],
  [[FIELD[0], { ...FIELD[0], id: "again" }], "of its own"],
  [[FIELD[0], { id: "nothing" }], "is the baseline"],
])("a field that cannot be ranked is refused: %#", (candidates, message) =>
  expect(played({ candidates })).rejects.toThrow(message),
);

test("three wins in four are 191 points, and a clean sweep has a finite rating with an interval", () => {
  const samples = Array.from({ length: 400 }, (_, at) => (at % 4 ? [0, 1] : [1, 0]));
  expect(bradleyTerry(2, samples)[1].mean).toBeCloseTo(400 * Math.log10(3), -0.5);
  const [, sweep, absent] = bradleyTerry(3, Array(10).fill([0, 1, null]));
  expect([sweep.low < sweep.mean, Number.isFinite(sweep.high), absent]).toEqual([true, true, null]);
});

test("in simulation, a lead of 15 points over seven others is found nine times in ten, in fewer runs", async () => {
  const { found, runs, coverage } = await simulateTournaments(FIELDS.level, 100, 150);
  expect(found).toBeGreaterThanOrEqual(0.9);
  expect(runs).toBeLessThan(0.8);
  expect(coverage).toSatisfy((share) => share > 0.92 && share < 0.98);
});
