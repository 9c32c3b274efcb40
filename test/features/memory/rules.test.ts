import { describe, expect, test } from "vitest";
import {
  covers,
  drawFor,
  liftOf,
  predictionOf,
  queryWordsOf,
  relevanceTo,
  saysTheSame,
  shouldRetire,
} from "../../../src/features/memory/index.ts";
import { seededRandom } from "../../../src/lib/random.ts";
import { DEFAULT_MIN_RELEVANCE } from "../../../src/model/memory.ts";

describe("near-duplicates", () => {
  test.each([
    ["Use pnpm to install packages", "Please use PNPM to install the package!", true],
    ["Run the tests before you push", "Run the unit tests before pushing", true],
    ["Use pnpm, not npm", "Use npm, not pnpm", false],
    ["Restart the web server after a deploy", "Don't restart the web server after a deploy", false],
    ["Send big release builds to staging on Fridays", "Send big release builds to production on Fridays", false],
    ["Refunds are paid within days of a return", "Refunds are paid within 30 days of a return", false],
    ["Ask a manager when the total > 100", "Ask a manager when the total < 100", false],
    ["Starte den Server nach dem Deploy neu", "Starte den Server nach dem Deploy nicht neu", false],
    ["部署之后要重新启动服务器然后检查日志", "部署之后不要重新启动服务器然后检查日志", false],
    ["👍", "👎", false],
  ])("%s | %s: %s", (a, b, isSame) => expect([saysTheSame(a, b), saysTheSame(b, a)]).toEqual([isSame, isSame]));

  const lesson = (situation: string, content: string) => ({ kind: "lesson", name: null, situation, content }) as const;
  test("the same answer to another question is another lesson", () => {
    expect(covers(lesson("Is the shop open on Monday?", "No"), lesson("Is the shop open on Sunday?", "No"))).toBe(
      false,
    );
    const metric = "Answer in metric units";
    expect(covers(lesson("How tall is Everest?", metric), lesson("How hot is an oven?", metric))).toBe(false);
    expect(covers(lesson("How tall is Everest?", metric), lesson("How high is Everest?", metric))).toBe(true);
  });
});

describe("relevance", () => {
  const isRelevant = (query: string, text: string) => relevanceTo(queryWordsOf(query))(text) >= DEFAULT_MIN_RELEVANCE;
  const refunds = "Can I get a refund? Refunds above 100 euros need a manager's approval";

  test.each([
    ["I want my order refunded", true],
    [
      `${Array.from({ length: 300 }, (_, n) => `line${n}`).join(" ")} Who approves a refund of 200 euros, the manager?`,
      true,
    ],
    ["Can I get a coffee?", false],
    ["Write a long poem about autumn leaves, rivers, mountains, old castles and a hotel manager", false],
  ])("case %#", (query, expected) => expect(isRelevant(query, refunds)).toBe(expected));

  test("articles of other languages relate nothing", () => {
    expect(isRelevant("Quelle est la météo de Paris ?", "Le remboursement est validé par la direction")).toBe(false);
  });
});

test("a lesson is put up for retirement on clear evidence only", () => {
  const cases = [
    [0, 4],
    [0, 5],
    [3, 6],
    [45, 55],
    [40, 60],
  ];
  const verdicts = cases.map(([helpful, harmful]) => shouldRetire({ turns: 1000, helpful, harmful }));
  expect(verdicts).toEqual([false, true, false, false, true]);
});

test("about 5% of conversations are held out, and others on the next day", async () => {
  const noRecalls = { list: async () => ({ items: [] }) } as never;
  const heldOn = async (at: string) => {
    const ids = Array.from({ length: 4000 }, (_, n) => `talk-${n}`);
    const draws = await Promise.all(ids.map((id) => drawFor(noRecalls, { agent: "a", conversation_id: id, at }, 0.05)));
    return new Set(ids.filter((_, index) => draws[index].holdout));
  };
  const [first, second] = [await heldOn("2026-03-01T10:00:00Z"), await heldOn("2026-03-02T10:00:00Z")];
  for (const { size } of [first, second]) expect(Math.abs(size - 200)).toBeLessThan(42);
  expect(first.intersection(second).size).toBeLessThan(25);
});

describe("lift", () => {
  const random = seededRandom(7);
  const side = (holdout: boolean, length: number, rate: number) =>
    Array.from({ length }, () => ({ holdout, reward: Number(random() < rate), answered: null, no_failed_call: null }));

  test.each([
    [0.7, 0.7],
    [0.9, 0.6],
    [0.98, 0.98],
  ])("its interval holds the truth at least 93 times in 100 for %d against %d", (served, held) => {
    const lifts = Array.from(
      { length: 400 },
      () => liftOf("reward", [...side(false, 380, served), ...side(true, 20, held)]).lift,
    );
    const covering = lifts.filter(({ low, high }) => low <= served - held && served - held <= high);
    expect(covering.length).toBeGreaterThanOrEqual(372);
  });

  test("says better, worse, or that there is too little data", () => {
    const verdict = (served: number, held: number, heldCount: number) =>
      liftOf("reward", [...side(false, 200, served), ...side(true, heldCount, held)]).verdict;
    expect([verdict(1, 0, 20), verdict(0, 1, 20), verdict(1, 1, 20), verdict(1, 0, 19)]).toEqual([
      "better",
      "worse",
      "inconclusive",
      "too_little_data",
    ]);
  });
});

test("a dimension predicts, contradicts, or says nothing", () => {
  const over = (length: number, judge: (real: number, index: number) => number) =>
    predictionOf(Array.from({ length }, (_, index) => [judge(index % 2, index), index % 2]));
  // One turn in five is judged wrongly: r = 1 - 2/5.
  expect(over(40, (real, index) => (index % 5 === 0 ? 1 - real : real))).toMatchObject({
    verdict: "predicts",
    agreement: 0.8,
    correlation: { mean: expect.closeTo(0.6), low: expect.closeTo(0.33), high: expect.closeTo(0.76) },
  });
  expect(over(40, (real) => 1 - real).verdict).toBe("contradicts");
  expect(over(40, () => 0.9)).toMatchObject({ verdict: "inconclusive", correlation: null });
  expect(over(19, (real) => real).verdict).toBe("too_little_data");
});
