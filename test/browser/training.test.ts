import { expect, test } from "vitest";
import { configure } from "../features/feedback/turns.ts";
import { spansOf, turn } from "../support/turns.ts";
import { accessibilityFindings, confirm, link, rows, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("a training shows its loss and sources as it runs, and can be stopped", async () => {
  const recorded = turn({ asked: "Where is it?" });
  await service.send(spansOf([recorded]));
  const base_url = "http://127.0.0.1:8181/v1";
  await configure(service, "shop", { agent_model: { name: "present", base_url } });
  const tasks = Array.from({ length: 10 }, (_, at) => ({ input: `${at}?`, split: "holdout", answer_contains: ["a"] }));
  await op.call("/v1/agents/shop/tasks", { tasks });
  const { id } = await op.call("/v1/agents/shop/trainings", { base: "<b>small</b>", base_url });
  await (await op.request(`/v1/trainings/${id}/examples`)).text();

  const page = await signedInAt("/trainings");
  await link(page, "<b>small</b>").click();
  await shows(page, "Its trainer has stopped");
  const losses = [2, 1, 0.5].map((loss, at) => ({ method: "sft", step: at + 1, loss }));
  const rounds = [{ examples: { good_turn: 1 }, left_out: 0, tasks_tried: 0, tasks_solved: 0, losses }];
  const progress = { stage: "training", done: 3, total: 8, device: "CPU", error: null, rounds };
  await op.call(`/v1/trainings/${id}/heartbeat`, { holder: "trainer", progress });
  await shows(page, "Training: 3 of 8");
  expect(await rows(page).innerText()).toContain("SFT loss from 2.000 to 0.500");
  await expect.poll(() => page.locator(".recharts-line-dot").count()).toBe(3);
  expect(await accessibilityFindings(page)).toEqual([]);

  await confirm(page, "Stop it");
  await shows(page, "Cancelled by ada.");
  await link(page, "What it learned from").click();
  await link(page, recorded.id).waitFor();
});
