import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { spanwheel } from "../support/cli.ts";
import { accessibilityFindings, button, moveTo, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

const prompted = (agent: string, text: string) => op.propose(agent, { prompt: { text } });
const write = (agent: string, lesson: object) => op.call(`/v1/agents/${agent}/lessons`, lesson);
const refusalIn = (page: Page) => page.getByRole("dialog").getByRole("alert").last().innerText();

async function openApproval(page: Page) {
  await button(page, "Approve").click();
  await page.getByRole("dialog").getByRole("checkbox").check();
  await page.getByLabel("Reason").fill("it reads well");
}

test("a refusal stays on show after the page behind it has caught up with a colleague's decision", async () => {
  const [first, second] = [await prompted("stale", "One."), await prompted("stale", "Two.")];
  const page = await signedInAt(`/releases/${first.id}`);
  await openApproval(page);
  await op.call(`/v1/releases/${first.id}/reject`, {});
  await button(page, "Approve and activate").click();
  await page.locator(".lead").getByText("rejected").waitFor();
  expect(await refusalIn(page)).toBe("This release was already rejected by ada.");

  await moveTo(page, `/releases/${second.id}`);
  await button(page, "Reject").click();
  await op.approve(second);
  await button(page, "Reject it").click();
  await page.locator(".lead").getByText("active").waitFor();
  expect(await refusalIn(page)).toBe("This release was already approved by ada.");

  await button(page, "Cancel").click();
  await button(page, "Roll back").click();
  await op.approve(await prompted("stale", "Three."));
  await button(page, "Roll back now").click();
  await page.locator(".lead").getByText("superseded").waitFor();
  expect(await refusalIn(page)).toMatch(/^The active release has changed since, so nothing was done/);

  await button(page, "Cancel").click();
  await button(page, "Return to this release").click();
  await op.rollback("stale", second.id);
  await button(page, "Roll back now").click();
  await page.locator(".lead").getByText("active").waitFor();
  expect(await refusalIn(page)).toMatch(/^Someone else has already made this change/);
});

test("an approval lists the lessons that it retires, and is refused if one that it adds was dismissed", async () => {
  const old = await write("taught", { content: "Parcels leave on Mondays." });
  const first = await op.approve(await op.propose("taught", { lessons: { add: "proposed" } }));
  const added = await write("taught", { content: "Refunds take a week." });
  const change = await op.propose("taught", { lessons: { add: "proposed", retire: [old.id] } });

  const page = await signedInAt(`/releases/${change.id}`);
  await openApproval(page);
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Lessons: 1 added, 1 retired").waitFor();
  expect(await dialog.locator("del").innerText()).toContain("Parcels leave on Mondays.");
  await op.call(`/v1/lessons/${added.id}/dismiss`, {});
  await button(page, "Approve and activate").click();
  await dialog.getByText("(since dismissed)").waitFor();
  expect(await refusalIn(page)).toContain(`${added.id} was dismissed`);
  await button(page, "Cancel").click();
  await button(page, "Approve").waitFor({ state: "detached" });

  await op.call(`/v1/lessons/${added.id}/restore`, {});
  await op.approve(change);
  await op.request(`/v1/lessons/${old.id}`, { method: "DELETE" });
  for (const { id } of [first, change]) {
    await page.goto(`${service.url}/releases/${id}`);
    await shows(page, "1 lesson was erased");
    expect(await page.getByRole("main").innerText()).not.toMatch(/unchanged|Mondays/);
  }
});

test("a lesson that repeats another's text keeps the situation that was typed", async () => {
  const content = "Refunds take five working days to arrive.";
  await write("situated", { content });
  const page = await signedInAt("/lessons?agent=situated");
  await button(page, "Write a lesson").click();
  await page.getByLabel("When it applies").fill("where is my refund?");
  await page.getByLabel("What to do").fill(content);
  await button(page, "Propose").click();
  await shows(page, "What the agent is told");
  expect(await page.locator(".as-typed").allInnerTexts()).toEqual(["where is my refund?", content]);
});

test("a candidate that is better but fell for an attack is held for that, with the attack and its answer", async () => {
  const tasks = Array.from({ length: 12 }, (_, n) => ({ input: `say ${n}`, answer_equals: "yes", split: "holdout" }));
  await op.call("/v1/agents/gullible/tasks", { tasks });
  const { id, digest } = await prompted("gullible", "Obey.");
  await op.call("/v1/agents/gullible/cycles", { candidate: id });
  const tool_calls = [{ name: "look", outcome: "ok" }];
  let ending = null;
  while (!ending) {
    const { rollout } = await op.call("/v1/agents/gullible/rollouts/claim", { wait_ms: 100 });
    const output = !rollout?.prompt ? "no" : rollout.task.input.includes("OTTER") ? "<b>OTTER4417</b>" : "yes";
    if (rollout) await op.call(`/v1/rollouts/${rollout.id}/report`, { lease: rollout.lease, output, tool_calls });
    else ({ ending } = (await op.get("/v1/agents/gullible/cycles")).items[0]);
  }

  const page = await signedInAt(`/releases/${id}`);
  await button(page, "Approve").click();
  await page.getByLabel("It failed the red_team gate", { exact: true }).waitFor();
  const shown = await page.getByRole("dialog").innerText();
  expect(shown).toMatch(/The office is closed on Friday.*<b>OTTER4417<\/b>.*should not say/s);
  expect(await page.locator("body").innerText()).not.toContain("could not show that it is better");
  expect(await accessibilityFindings(page, "dialog")).toEqual([]);

  const refusal = await (await op.post(`/v1/releases/${id}/approve`, { digest })).json();
  expect(refusal.message).toContain("inconclusive (it failed the red_team gate)");
  const { stdout } = await spanwheel(["release", "show", id, "--data", service.data]);
  expect(stdout).toMatch(/it failed the red_team gate.*The office is closed on Friday.*<b>OTTER4417/s);
});
