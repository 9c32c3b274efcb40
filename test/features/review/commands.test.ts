import { expect, onTestFinished, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { PASSWORD } from "../../support/operator.ts";
import { startTestService } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";
import { addPerson } from "./support.ts";

test("the command makes a queue, shows its next turn as text, and labels it as a person", async () => {
  const service = await startTestService({ background: false });
  onTestFinished(() => service.close());
  const [failed] = await record(
    service,
    turn("shop", { input: "Where\u001b[2J?", tool: { error: "down" } }),
    turn("shop"),
  );
  const ada = await addPerson(service, "ada", "admin");
  const asAda = (...words: string[]) =>
    spanwheel(["review", ...words, "--url", service.url, "--operator", "ada", "--password-stdin"], { input: PASSWORD });

  const queue = await spanwheelJson(["review", "create", "--finding", "tool_error", "--data", service.data]);
  expect((await asAda("next", queue.id)).stdout).toMatch(/0 of 1 turn labelled[\s\S]*Where␛\[2J\?\n +lookup +failed/);
  const labelled = await asAda("label", queue.id, failed.id, "bad", "--correction", "In Leeds.", "--task");
  expect(labelled.stdout).toMatch(/Your label +bad\nCorrection +In Leeds\.\nTask +task_/);
  expect((await ada.get("/v1/feedback")).items).toMatchObject([{ given_by: "ada", correction: "In Leeds." }]);
  expect((await spanwheel(["review", "agreement", "shop", "--data", service.data])).stdout).toBe(
    "Reviewers labelled 1 turn, and a judge has scored 0.\n",
  );
});
