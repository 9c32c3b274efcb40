import { expect, test, vi } from "vitest";
import { agentOn } from "../features/memory/support.ts";
import { messages, OK, trace } from "../support/spans.ts";
import { accessibilityFindings, button, confirm, link, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

async function sendTurn(agentName: string, input: string, values = {}) {
  const { agent, traceId } = trace();
  const said = { "gen_ai.input.messages": messages("user", input), ...values };
  await service.send([agent(1, null, said, { status: OK })], { "service.name": agentName });
  await service.settled();
  return `${traceId}-0000000000000001`;
}

const inputsOf = async (agent: string) => (await op.trajectories(`agent=${agent}`)).map(({ input }) => input).sort();

test("a policy drops and then masks what an agent sends next", async () => {
  const page = await signedInAt("/settings/data");
  await button(page, "Add a policy").click();
  await page.getByRole("dialog").getByLabel("Agent").fill("clinic");
  await page.getByLabel("Drop content").check();
  await button(page, "Save").click();
  await shows(page, "dropped");
  expect(await accessibilityFindings(page)).toEqual([]);
  const dropped = await sendTurn("clinic", "my diagnosis");
  expect((await op.get(`/v1/trajectories/${dropped}`)).input).toBeNull();

  await button(page, "Change").click();
  await page.getByLabel("Drop content").uncheck();
  await page.getByLabel("Mask e-mail addresses").check();
  await page.getByLabel("Patterns to mask").fill("EMP-(");
  await button(page, "Save").click();
  await shows(page, "is no RE2 pattern");
  await page.getByLabel("Patterns to mask").fill("EMP-\\d+");
  const earlier = await sendTurn("archive", "EMP-1");
  await button(page, "Save").click();
  await shows(page, "e-mail addresses, EMP-");
  const masked = await sendTurn("clinic", `my key is sk-${"a1B2".repeat(10)}`);
  expect((await op.get(`/v1/trajectories/${masked}`)).input).toMatch(/^my key is (?!.*a1B2)/);
  await confirm(page, "Remove");
  await shows(page, "Content is kept, with secrets masked. A policy");

  await button(page, "Add a policy").click();
  await page.getByLabel("Patterns to mask").fill("EMP-\\d+");
  await button(page, "Save").click();
  await shows(page, "every other agent");
  await button(page, "Apply to stored data").click();
  await button(page, "Show what would change").click();
  await shows(page, "To change: traces: 1.");
  await page.getByRole("button", { name: "Apply", exact: true }).click();
  await shows(page, "Changed: traces: 1.");
  expect((await op.get(`/v1/trajectories/${earlier}`)).input).toBe("[masked]");
});

test("erasure shows what would go first, from a turn's page or by an id", async () => {
  const id = await sendTurn("shop", "ann one", { "user.id": "ann" });
  await sendTurn("shop", "ann two", { "user.id": "ann" });
  await sendTurn("shop", "bob one", { "user.id": "bob" });
  await sendTurn("bank", "another ann", { "user.id": "ann" });
  const shop = agentOn(service.store, "shop");
  await shop.feedback({ trajectory_id: id, correction: "Greet by name." });
  await expect.poll(() => shop.lessons()).toHaveLength(1);
  await shop.release();
  const page = await signedInAt(`/trajectories/${id}?agent=shop`);
  await button(page, "Erase").click();
  await page.getByLabel("What goes with it").selectOption("user");
  await button(page, "See what would go").click();
  await button(page, "Erase for good").waitFor();
  expect(await page.getByRole("dialog").innerText()).toMatch(/user ann of shop.*Turns\s+2/s);
  await link(page, (await shop.lessons("served"))[0].id).waitFor();
  expect(await accessibilityFindings(page, "dialog")).toEqual([]);
  expect(await inputsOf("shop")).toHaveLength(3);
  await button(page, "Erase for good").click();
  await expect.poll(() => page.locator(".row-link").allInnerTexts()).toEqual(["bob one"]);
  expect(await inputsOf("bank")).toEqual(["another ann"]);

  await link(page, "Settings").click();
  await link(page, "Data").click();
  await button(page, "Erase data").click();
  await page.getByLabel("Its id").fill("Bob");
  await button(page, "See what would go").click();
  await shows(page, "Nothing is stored for the user Bob");
  await page.getByLabel("Its id").fill(" bob ");
  await button(page, "See what would go").click();
  await button(page, "Erase for good").click();
  await shows(page, "Erased the user bob of every agent");
  expect(await inputsOf("shop")).toEqual([]);
});

test("a turn's page erases one sender on one channel, and a bare id that two have is refused", async () => {
  const from = (channel: string, agent = "bot") =>
    sendTurn(agent, channel, { "user.id": "42", "spanwheel.channel": channel });
  const [id] = [await from("telegram"), await from("discord"), await from("telegram", "other-bot")];
  const page = await signedInAt("/settings/data");
  await button(page, "Erase data").click();
  await page.getByLabel("Its id").fill("42");
  await button(page, "See what would go").click();
  await shows(page, "name one of them: discord:42, telegram:42");

  await page.goto(`${service.url}/trajectories/${id}?agent=bot`);
  await button(page, "Erase").click();
  await page.getByLabel("What goes with it").selectOption("user");
  await button(page, "See what would go").click();
  await button(page, "Erase for good").click();
  await expect.poll(() => page.locator(".row-link").allInnerTexts()).toEqual(["discord"]);
  expect(await inputsOf("other-bot")).toEqual([]);
});

test("a retention that would delete traces asks first, and one that would not is saved at once", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - 40 * 86_400_000, shouldAdvanceTime: true });
  await sendTurn("archive", "long ago").finally(() => vi.useRealTimers());
  const page = await signedInAt("/settings/data");
  async function keepFor(days: string) {
    await button(page, "Change retention").click();
    await page.getByLabel("Days to keep a trace").fill(days);
    await button(page, "Save").click();
  }
  await keepFor("90");
  await shows(page, "for 90 days");
  await keepFor("30");
  await shows(page, "This deletes 1 trace older than 30 days");
  expect((await op.get("/v1/retention")).days).toBe(90);
  await button(page, "Delete them").click();
  await shows(page, "for 30 days");
});
