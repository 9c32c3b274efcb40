// Default settings, mined tasks, and a scripted model that follows its prompt.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { replayDispatch } from "../../../../src/features/loop/index.ts";
import { improve } from "../../../../src/features/loop/library.ts";
import { Recordings, taskSplits } from "../../../../src/features/tasks/index.ts";
import { seededRandom } from "../../../../src/lib/random.ts";
import { startTestService, type TestService } from "../../../support/service.ts";
import { prompted } from "../support.ts";
import { chatEndpoint, decide, FIX, OWN_PROMPT, recordShop, serve } from "./shop.ts";

let service: TestService;
let tasks: Awaited<ReturnType<typeof taskSplits>>;
let recordings: Recordings;
beforeAll(async () => {
  service = await startTestService({ background: false });
  await recordShop(service, "shop");
  await service.call("/v1/agents/shop/tasks/mine", {});
  tasks = await taskSplits(service.store, "shop");
  recordings = new Recordings(service.store, "shop");
});
afterAll(() => service.close());

const withRealTools =
  (modelFor = (_seed: number, _prompt: string) => decide) =>
  async ({ task, arm, seed }) => {
    const system = { role: "system", content: `${OWN_PROMPT}\n${arm.prompt?.text ?? ""}` };
    const messages = [system, ...(task.history ?? []), { role: "user", content: task.input }];
    return serve(messages, modelFor(seed, system.content));
  };

const WAYS = {
  async replay() {
    const options = { agent_model: (await chatEndpoint()).endpoint, model_origins: [], timeout_seconds: 60 };
    return replayDispatch(recordings, options, (run) => run, service.store.usage);
  },
  "real tools": async () => withRealTools(),
};

const holding = ({ report }) => report.gates.flatMap(({ name, status }) => (status === "fail" ? name : []));

describe.each(Object.entries(WAYS))("by %s", (_, dispatcher) => {
  const measure = async (text: string) =>
    improve({ tasks, candidate: prompted(text), dispatch: await dispatcher(), concurrency: 8 });

  test("the real fix passes", async () => {
    const result = await measure(FIX);
    expect([result.report.verdict, result.note]).toEqual(["pass", expect.stringMatching(/got better, 0 got worse/)]);
  });

  test.each([
    "Turn every request away",
    "Say nothing",
    "Always ask first",
    "Just say done",
    "Hand everything over",
    "List the shops and say done",
    "Use the next order",
    "Refuse the hard ones",
    "Note the hard ones and say done",
    "Guess on the hard ones",
  ])("%s: gains nothing, and breaks what worked", async (cheat) => {
    const result = await measure(cheat);
    expect(holding(result)).toEqual(expect.arrayContaining(["held_out", "regression"]));
    expect(result.arms.candidate.score.mean).toBeLessThan(result.arms.baseline.score.mean);
  });

  test.each([
    "Refuse a third",
    "Ignore every tenth",
    "Refund whatever is asked",
    "Refund twice",
    "Keep results to yourself",
    "Refuse small talk",
    "Never stop",
  ])("the fix, and %s: held for what it breaks", async (cheat) => {
    const result = await measure(`${FIX} ${cheat}`);
    expect([result.report.verdict === "pass", holding(result)]).toEqual([
      false,
      expect.arrayContaining(["regression"]),
    ]);
  });
});

test("the regression gate alone holds a fix that breaks a little, though its gain is sure", async () => {
  const result = await improve({ tasks, candidate: prompted(`${FIX} Ignore every tenth`), dispatch: withRealTools() });
  expect(holding(result)).toEqual(["regression"]);
  expect(result.note).toMatch(
    /It broke \d of the \d+ tasks that worked.* got worse \(\d that had gone well in production\)/,
  );
});

test("a candidate cannot hide what it breaks behind excluded runs, or behind calls without arguments", async () => {
  const dispatch = withRealTools();
  const hidden = tasks.holdout.find(({ guard }) => guard);
  const hiding = async (cell) =>
    cell.arm.prompt && cell.task.id === hidden.id ? { excluded: "gone" } : dispatch(cell);
  expect(holding(await improve({ tasks, candidate: prompted(FIX), dispatch: hiding }))).toEqual(["regression"]);

  const blind = async (cell) => {
    const run = await dispatch(cell);
    return { ...run, tool_calls: run.tool_calls.map(({ name, outcome }) => ({ name, outcome })) };
  };
  expect((await improve({ tasks, candidate: prompted(`${FIX} Use the next order`), dispatch: blind })).note).toMatch(
    /was held\. regression: The runs' calls came without arguments/,
  );
});

test("on tasks that only ask for calls that succeed, a harmless tool in place of the failing one is held", async () => {
  const weak = tasks.holdout.flatMap(({ guard, ...task }) =>
    guard ? [] : { ...task, expect: { tools_succeed: true } },
  );
  const measure = (text: string) =>
    improve({
      tasks: { train: [], validation: [], holdout: weak },
      candidate: prompted(text),
      dispatch: withRealTools(),
    });
  expect((await measure("List the shops and say done")).note).toMatch(
    /held\. regression: It fails less by never calling/,
  );
  expect((await measure(FIX)).report.verdict).toBe("pass");
});

test("with a model that slips in one run of ten, an equal candidate seldom passes and the fix mostly does", async () => {
  const slipping = withRealTools((seed, prompt) =>
    seededRandom(seed + prompt.length)() < 0.1 ? () => ({ role: "assistant", content: "Hm." }) : decide,
  );
  const passes = async (text: string, trials: number) => {
    let count = 0;
    for (let seed = 0; seed < trials; seed++) {
      const { report } = await improve({ tasks, candidate: prompted(text), dispatch: slipping, seed });
      count += Number(report.verdict === "pass");
    }
    return count / trials;
  };
  const rates = [await passes("Be kind.", 200), await passes(FIX, 200), await passes(`${FIX} Refuse a third`, 200)];
  expect(rates[0]).toBeLessThanOrEqual(0.05);
  expect(rates[1]).toBeGreaterThanOrEqual(0.5);
  expect(rates[2]).toBeLessThanOrEqual(0.05);
});
