import { expect, test } from "vitest";
import { simulate } from "../../../bench/learned-recall/simulate.ts";
import { WORLDS } from "../../../bench/learned-recall/worlds.ts";
import { weigh } from "../../../src/features/memory/index.ts";
import { seededRandom } from "../../../src/lib/random.ts";

test("in simulation the ranker beats text search where words mislead, and is no worse where they do not", async () => {
  const plansIn = (world, trainingTurns: number) =>
    [1, 2, 3].map((seed) => ({ world, seed, explore_rate: 0.5, trainingTurns, laterTurns: 0 }));
  const runs = await simulate([
    ...plansIn(WORLDS["Words mislead"], 300),
    ...plansIn(WORLDS["Words do not mislead"], 150),
  ]);
  const gains = runs.map(({ search, ranker }) => ranker - search);
  expect(Math.min(...gains.slice(0, 3))).toBeGreaterThan(0.05);
  expect(gains.slice(3)).toEqual([0, 0, 0]);
});

/** Hard turns mostly got the change and easy ones mostly did not, so plain means would blame it. */
function trialsWith(gain: number, seed: number) {
  const random = seededRandom(seed);
  return Array.from({ length: 200 }, (_, conversation) => {
    const [chance, ease] = random() < 0.5 ? [0.85, 0.1] : [0.1, 0.7];
    const mood = (random() - 0.5) * 0.2;
    return [1, 2, 3].map(() => {
      const made = random() < chance;
      return {
        conversation: String(conversation),
        score: Number(random() < ease + mood + (made ? gain : 0)),
        chances: { changed: chance, unchanged: 1 - chance },
        side: made ? "changed" : "unchanged",
      };
    });
  }).flat();
}

test.each([0, 0.2])("weights find a gain of %d that plain means hide, and the interval covers it", (truth) => {
  const samples = Array.from({ length: 200 }, (_, seed) => trialsWith(truth, seed));
  const gains = samples.map((trials) => weigh(trials, 1.96).gain);
  expect(gains.reduce((sum, { mean }) => sum + mean, 0) / 200).toBeCloseTo(truth, 1);
  expect(gains.filter(({ low, high }) => low <= truth && truth <= high).length).toBeGreaterThanOrEqual(184);
  expect(Math.max(...gains.map(({ low, high }) => high - low))).toBeLessThan(0.4);
  const unweighted = samples[0].map((trial) => ({ ...trial, chances: { changed: 0.5, unchanged: 0.5 } }));
  expect(weigh(unweighted, 1.96).gain.high).toBeLessThan(0);
});

test("turns that almost never could have gone the other way widen the interval", () => {
  const longShots = Array.from({ length: 300 }, (_, n) => ({
    conversation: `rare ${n}`,
    score: 0.4,
    chances: { changed: 0.0004, unchanged: 0.96 },
    side: "unchanged",
  }));
  const trials = trialsWith(0.2, 1);
  expect(weigh(trials, 1.96).gain.low).toBeGreaterThan(0);
  expect(weigh([...trials, ...longShots], 1.96).gain.low).toBeLessThan(0);
});
