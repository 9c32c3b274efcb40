import { expect, test } from "vitest";
import { messages, OK, trace } from "../support/spans.ts";
import { accessibilityFindings, button, confirm, link, rows, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("feedback sets a turn's reward, a correction reaches its task, and withdrawing it clears the reward", async () => {
  const { agent, traceId } = trace();
  const said = {
    "gen_ai.input.messages": messages("user", "capital of Peru?"),
    "gen_ai.output.messages": messages("assistant", "Quito"),
  };
  await service.send([agent(1, null, said, { status: OK })], { "service.name": "atlas" });
  const page = await signedInAt(`/trajectories/${traceId}-0000000000000001?agent=atlas`);
  await shows(page, "No reward yet");
  await button(page, "Give feedback").click();
  await button(page, "Send").click();
  await shows(page, "Give a score, a comment or a correction");
  await page.getByLabel("Correction").fill("<b>Lima</b>");
  await button(page, "Send").click();
  await page.getByRole("heading", { name: "Reward 0.00 from a user" }).waitFor();

  await link(page, "Tasks").click();
  await button(page, "Mine recorded turns").click();
  await button(page, "Mine").click();
  await shows(page, "1 added, 0 updated");
  await button(page, "Done").click();
  await button(page, /^capital of Peru/).click();
  await shows(page, "<b>Lima</b>");
  await link(page, "A recorded turn").click();
  await confirm(page, "Withdraw");
  await shows(page, "No reward yet");
});

test("tasks are written, imported from a spreadsheet's file, and removed; a bad file names its fault", async () => {
  const page = await signedInAt("/tasks?agent=importer");
  await button(page, "Write a task").click();
  await page.getByLabel("Request").fill("by hand");
  await page.getByLabel("The answer mentions").fill("one\ntwo");
  await button(page, "Add it").click();
  await button(page, "Done").click();
  await shows(page, "mentions “one”, “two”");

  await button(page, "Import a file").click();
  async function upload(name: string, buffer: Buffer) {
    await page.getByLabel("File", { exact: true }).setInputFiles({ name, buffer, mimeType: "text/plain" });
    await button(page, "Import").click();
  }
  await upload("tasks.xlsx", Buffer.from("PK"));
  await shows(page, "must end in one of .jsonl");
  await upload("tasks.csv", Buffer.from("input,split\nfine,train\nodd,nowhere"));
  await shows(page, /line 3.*must be train, validation or holdout/);
  await upload("TASKS.CSV", Buffer.from("Request;Split;Colour\r\ncafé;Test;red\r\n", "latin1"));
  await shows(page, "were not used: Colour");
  await button(page, "Done").click();

  await link(page, /^Holdout/).click();
  await button(page, /^café/).click();
  await confirm(page, "Remove");
  await expect
    .poll(async () => (await op.get("/v1/agents/importer/tasks")).items.map(({ input }) => input))
    .toEqual(["by hand"]);
});

test("a task is edited in place, and an edit that a colleague's has made stale is refused", async () => {
  const add = (task) => op.call("/v1/agents/..%20/tasks", { tasks: [{ id: "..", input: "Refund it", ...task }] });
  await add({ answer_contains: ["two\nlines"], tools_called: ["refund"] });
  const page = await signedInAt("/tasks?agent=..");
  await button(page, /^Refund it/).click();
  await button(page, "Edit").click();
  await page.getByLabel("Request").fill("Refund order 7");
  await add({ reference: "Theirs" });
  await shows(page, "Theirs");
  await button(page, "Save").click();
  await shows(page, "has changed since it was read");
  expect(await accessibilityFindings(page, "dialog")).toEqual([]);
  await button(page, "Cancel").click();

  await button(page, "Edit").click();
  await page.getByLabel("Request").fill("Refund order 7");
  await page.getByLabel("Tools that it calls").fill("");
  await button(page, "Save").click();
  await button(page, /^Refund order 7/).waitFor();
  const { reference, expect: checks } = await op.get("/v1/agents/..%20/tasks/..%20");
  expect([reference, checks]).toEqual(["Theirs", { answer_contains: ["two\nlines"] }]);
});

test("loop settings are saved as typed, and half a row or half an endpoint is refused", async () => {
  const page = await signedInAt("/settings/loop?agent=tuned");
  await page.getByLabel("Judge", { exact: true }).fill("strict");
  await button(page, "Save").click();
  await shows(page, "Give both the judge's name and its base URL");
  await page.getByLabel("Judge's base URL").fill(`${service.url}/model`);
  await button(page, "Add a price").click();
  await page.getByLabel("Priced model").fill("strict");
  await page.getByLabel("Input price").fill("0.25");
  await button(page, "Save").click();
  await shows(page, "Fill in or clear each row");
  await page.getByLabel("Output price").fill("0");
  await page.getByLabel("Most cost").fill("1.5");
  await page.getByRole("checkbox", { name: /^Red team/ }).check();
  await button(page, "Save").click();
  await shows(page, "Saved.");
  expect(await op.get("/v1/agents/tuned/loop-settings")).toMatchObject({
    model: null,
    judge: { name: "strict", base_url: `${service.url}/model` },
    prices: { strict: { input: 0.25, output: 0 } },
    max_cost: 1.5,
    max_calls: null,
    required_gates: ["held_out", "tool_outcomes", "red_team"],
  });
});

test("a candidate is measured from its page; one that regressed shows why and cannot be approved", async () => {
  const tasks = Array.from({ length: 20 }, (_, n) => ({ input: `say ${n}`, answer_equals: "yes", split: "holdout" }));
  await op.call("/v1/agents/echo/tasks", { tasks });
  const { id } = await op.propose("echo", { prompt: { text: "Refuse." } });
  const page = await signedInAt(`/releases/${id}?agent=echo`);
  await button(page, "Measure it").click();
  await button(page, "Start").click();
  await shows(page, "Waiting for the first run");
  expect(await accessibilityFindings(page)).toEqual([]);

  const markup = "<img src=x> no";
  let ending = null;
  while (!ending) {
    const { rollout } = await op.call("/v1/agents/echo/rollouts/claim", { wait_ms: 100 });
    const output = rollout?.prompt && rollout.task.input !== "say 7" ? markup : "yes";
    if (rollout) await op.call(`/v1/rollouts/${rollout.id}/report`, { lease: rollout.lease, output });
    else ({ ending } = (await op.get("/v1/agents/echo/cycles")).items[0]);
  }
  await expect.poll(() => page.locator(".arm .as-typed").allInnerTexts()).toEqual(["yes", markup]);
  await page.getByLabel("The candidate's result").selectOption({ label: "Tied (1)" });
  await button(page, "say 7 1.00 → 1.00 tied").waitFor();

  await link(page, "Review the release").click();
  await shows(page, "cannot be approved");
  expect(await rows(page).first().innerText()).toMatch(/Held out\s+required\s+fail\s+-95.0 points over 20 tasks/);
  expect(await rows(page).nth(1).innerText()).toMatch(/Tool outcomes\s+required\s+not evaluated/);
  expect(await button(page, "Approve").count()).toBe(0);

  await op.propose("echo", { prompt: { text: "Agree." } });
  await link(page, "Cycles").click();
  await button(page, "Start a cycle").click();
  await shows(page, "A search needs a reflecting model");
  await page.getByLabel("What it does").waitFor();
  await button(page, "Start").click();
  await confirm(page, "Stop it");
  await shows(page, /Cancelled by .*ada/);
});
