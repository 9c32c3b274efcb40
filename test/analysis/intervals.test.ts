import { expect, test } from "vitest";
import { differenceOf, intervalOfMean, intervalOfShare } from "../../src/analysis/index.ts";
import { seededRandom } from "../../src/lib/random.ts";

const TRIALS = 1000;

/** From each conversation's sum and count. */
function momentsOf(conversations: number[][]) {
  const sum = (of: (y: number, n: number) => number) => conversations.reduce((total, [y, n]) => total + of(y, n), 0);
  const [y, n] = [sum((y) => y), sum((_, n) => n)];
  return {
    groups: conversations.length,
    y,
    n,
    yy: sum((y) => y * y),
    yn: sum((y, n) => y * n),
    nn: sum((_, n) => n * n),
  };
}

test("many independent turns give Wilson's interval", () => {
  const turns = Array.from({ length: 1000 }, (_, at) => [Number(at < 100), 1]);
  expect(intervalOfShare(momentsOf(turns))).toMatchObject({
    low: expect.closeTo(0.0829, 3),
    high: expect.closeTo(0.1202, 3),
  });
});

test.each([
  ["share", intervalOfShare],
  ["mean", intervalOfMean],
])(
  "where turns of a conversation fail together, the interval of a %s still holds 19 times in 20",
  (_name, intervalOf) => {
    const random = seededRandom(1);
    const draw = (rate: number) => {
      const sizes = Array.from({ length: 60 }, () => 1 + Math.floor(random() * 12));
      return intervalOf(momentsOf(sizes.map((turns) => [random() < rate ? turns : 0, turns])));
    };
    const share = (holds: () => boolean) => Array.from({ length: TRIALS }, holds).filter(Boolean).length / TRIALS;
    const covers = ({ low, high }) => low <= 0.3 && 0.3 <= high;
    expect(share(() => covers(draw(0.3)))).toBeGreaterThan(0.93);
    expect(share(() => differenceOf(draw(0.3), draw(0.3)).verdict !== "unclear")).toBeLessThan(0.07);
    expect(share(() => differenceOf(draw(0.2), draw(0.6)).verdict === "higher")).toBeGreaterThan(0.9);
  },
);

test("one long conversation proves nothing", () => {
  const [bad, good] = [[[500, 1000]], [[0, 1000]]].map(momentsOf);
  expect(differenceOf(intervalOfShare(bad), intervalOfShare(good)).verdict).toBe("unclear");
  expect(intervalOfMean(bad)).toEqual({ value: 0.5, low: null, high: null, n: 1000 });
});
