import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService } from "../../support/service.ts";

test("the command adds, lists and removes a question, and sets the budget", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(() => service.close());
  const questions = (...words: string[]) => ["questions", ...words, "--data", service.data];
  await spanwheelJson(questions("add", "shop", "rude", "Was the agent rude?"));
  await spanwheelJson(questions("budget", "shop", "--sample", "0.25", "--max-calls", "7", "--max-cost", "2"));
  expect((await spanwheel(questions("list", "shop"))).stdout).toMatch(
    /rude +0 +0 +Was the agent rude\?\nThe sample is 25% .* 0 of 7 calls, \$0.00 of \$2.00.\nQuestions need a judge/,
  );
  expect(await spanwheelJson(questions("remove", "shop", "rude"))).toMatchObject({ items: [], max_calls_per_day: 7 });
});
