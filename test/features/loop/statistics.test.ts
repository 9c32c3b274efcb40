import { expect, test } from "vitest";
import { planHoldout } from "../../../src/features/loop/index.ts";
import { comparePaired, detectableGain } from "../../../src/features/loop/library.ts";
import { identityOf } from "../../../src/features/tasks/index.ts";
import { seededRandom } from "../../../src/lib/random.ts";
import { estimate } from "../../../src/lib/statistics.ts";
import { tasksOf } from "./support.ts";

const record = (wins: number, losses: number, ties = 0) => [
  ...Array(wins).fill(1),
  ...Array(losses).fill(-1),
  ...Array(ties).fill(0),
];

test.each([
  [7, 0, 28.66, "pass"],
  [10, 2, 10.42, "inconclusive"],
  [15, 5, 7.0, "inconclusive"],
  [0, 0, 1, "inconclusive"],
  [0, 7, 0.09, "regressed"],
])("%i wins and %i losses give %d: %s, with or without ties", (wins, losses, eValue, verdict) => {
  for (const ties of [0, 50])
    expect(comparePaired(record(wins, losses, ties), 0.05)).toEqual({ verdict, eValue: expect.closeTo(eValue, 2) });
});

test("a long run of wins stays a finite number, and nonsense is refused", () => {
  expect(comparePaired(record(5000, 0), 0.05)).toEqual({ verdict: "pass", eValue: Number.MAX_VALUE });
  for (const [deltas, alpha] of [
    [[1.5], 0.05],
    [[Number.NaN], 0.05],
    [[1], 0],
    [[1], 1],
  ]) {
    expect(() => comparePaired(deltas as number[], alpha as number)).toThrow(RangeError);
  }
});

/** Arms that disagree on 30% of 100 tasks, checked after each. */
function passRate(gain: number, alpha: number, runs = 2000) {
  const random = seededRandom(2026);
  let passes = 0;
  for (let run = 0; run < runs; run++) {
    const deltas: number[] = [];
    for (let task = 0; task < 100; task++) {
      const roll = random();
      // A tie changes no e-value, so only a disagreement needs checking.
      if (roll >= 0.3) continue;
      deltas.push(roll < (0.3 + gain) / 2 ? 1 : -1);
      if (comparePaired(deltas, alpha).verdict !== "pass") continue;
      passes++;
      break;
    }
  }
  return passes / runs;
}

test.each([0.05, planHoldout([], [], 0.05).alpha])(
  "at alpha %d an equal candidate passes at most 5 times in 100, and a 20-point gain at least 85",
  (alpha) => {
    expect(passRate(0, alpha)).toBeLessThanOrEqual(0.05);
    expect(passRate(0.2, alpha)).toBeGreaterThanOrEqual(0.85);
  },
);

test("the detectable gain is none for too few tasks, and agrees with the simulation", () => {
  expect([detectableGain(6, 0.05), detectableGain(0, 0.05)]).toEqual([null, null]);
  const gain = detectableGain(100, 0.025)!;
  expect(passRate(gain, 0.025, 500)).toBeGreaterThan(0.72);
  expect(passRate(gain - 0.06, 0.025, 500)).toBeLessThan(0.72);
});

test("an interval has width even when every score agrees", () => {
  expect(estimate([1, 1, 1])).toMatchObject({ mean: 1, high: 1, low: expect.closeTo(0.38, 1) });
  expect(estimate([])).toBeNull();
});

test("each candidate on a holdout gets less alpha; one new task resets nothing, and enough of them take over", () => {
  const [worn, fresh] = [tasksOf("worn", 30), tasksOf("fresh", 60)];
  const ledger = (candidates: number) =>
    Array.from({ length: candidates }, (_, index) => ({
      cycle: `${index}`,
      candidate: "c",
      tasks: worn.map(identityOf),
    }));
  expect([0, 1, 2].map((candidates) => Math.round(1 / planHoldout(worn, ledger(candidates), 0.05).alpha))).toEqual([
    40, 120, 240,
  ]);
  expect(planHoldout([...worn, fresh[0]], ledger(2), 0.05)).toMatchObject({ attempt: 3, units: 31 });
  expect(planHoldout([...worn, ...fresh], ledger(200), 0.05)).toMatchObject({ attempt: 1, units: 60 });
});
