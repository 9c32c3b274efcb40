import { expect, test } from "vitest";
import { BATTERY, CARD, misledDesk, REQUEST } from "../features/memory/misled-desk.ts";
import { agentOn } from "../features/memory/support.ts";
import { accessibilityFindings, button, confirm, link, rows, serviceWithOperator, shows } from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();

test("a correction's lesson is reworded, read in full before approval, served, and gone after a rollback", async () => {
  const shop = agentOn(service.store, "shop");
  await shop.configure();
  const { id } = await shop.record({ input: "when do refunds arrive?" });
  await shop.feedback({ trajectory_id: id, correction: "Refunds take five days." });
  await expect.poll(() => shop.lessons()).toHaveLength(1);
  await shop.add("Offer a discount on umbrellas.");

  const page = await signedInAt("/lessons?agent=shop");
  await link(page, "Refunds take five days.").click();
  expect(await page.getByRole("table", { name: "Evidence" }).getByRole("link").getAttribute("href")).toContain(id);
  await button(page, "Reword").click();
  await page.getByLabel("What to do").fill("<i>Refunds</i> take\u200b a week.");
  await button(page, "Propose").click();
  await shows(page, "<i>Refunds</i> take⟨U+200B⟩ a week.");

  await link(page, "Lessons").first().click();
  await button(page, "Propose a release").click();
  await page.getByLabel("Offer a discount").uncheck();
  await button(page, "Make the candidate").click();
  const added = "Lesson, for: when do refunds arrive?\n<i>Refunds</i> take⟨U+200B⟩ a week.";
  await expect.poll(() => page.locator("ins").allInnerTexts()).toEqual([added]);
  expect(await shop.told("when do refunds arrive?")).toEqual([]);
  await button(page, "Approve").click();
  await page.getByLabel("No campaign has measured it").check();
  await page.getByLabel("Reason").fill("true");
  await button(page, "Approve and activate").click();
  await button(page, "Roll back").click();
  expect(await shop.told("when do refunds arrive?")).toHaveLength(1);
  await expect.poll(() => page.getByRole("dialog").locator("del").allInnerTexts()).toEqual([added]);
  await button(page, "Roll back now").click();
  await button(page, "Return to this release").waitFor();
  expect(await shop.told("when do refunds arrive?")).toEqual([]);

  await link(page, "Lessons").click();
  await link(page, "Offer a discount on umbrellas.").click();
  await confirm(page, "Dismiss");
  await confirm(page, "Restore");
  await button(page, "Dismiss").waitFor();
  await confirm(page, "Erase");
  await expect.poll(() => rows(page).count()).toBe(2);
});

test("one memory, one user's and everyone's are erased, and nothing else", async () => {
  const [diary, other] = [agentOn(service.store, "diary"), agentOn(service.store, "other")];
  const said = [
    ["tg:1", "likes tea"],
    ["tg:1", "has a cat"],
    ["tg:2", "plays chess"],
    ["tg:3", "rides a bike"],
  ];
  for (const [user, content] of said) await diary.remember(user, content);
  await other.remember("tg:1", "kept elsewhere");
  const memoriesOf = async (agent: string) =>
    (await op.get(`/v1/agents/${agent}/memories`)).items.map(({ content }) => content);
  const left = () => memoriesOf("diary");

  const page = await signedInAt("/memories?agent=diary");
  await rows(page).filter({ hasText: "plays chess" }).getByRole("button").click();
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await expect.poll(left).toEqual(["rides a bike", "has a cat", "likes tea"]);
  await link(page, "tg:1 2").click();
  await confirm(page, "Erase this user's");
  await shows(page, "No memories");
  expect(await left()).toEqual(["rides a bike"]);
  await page.getByRole("searchbox").fill("");
  await confirm(page, "Erase all");
  await expect.poll(left).toEqual([]);
  expect(await memoriesOf("other")).toEqual(["kept elsewhere"]);
});

test("a ranker is trained, read before approval, and served", async () => {
  const desk = await misledDesk(service.store, "desk");
  const page = await signedInAt("/reports?agent=desk");
  await button(page, "Train a ranker").click();
  await button(page, "Train").click();
  await shows(page, "No ranker was made");
  await button(page, "Done").click();

  await desk.serve(70);
  await button(page, "Train a ranker").click();
  await button(page, "Train").click();
  await shows(page, `Leave out “${CARD}”`);
  await shows(page, /It changes \d+ of \d+ turns later/);
  await button(page, "Propose to use it").click();
  await button(page, "Make the candidate").click();
  await shows(page, /Ranker: rnk_\w+ starts/);
  await shows(page, `Leave out “${CARD}”`);
  expect(await accessibilityFindings(page)).toEqual([]);
  await button(page, "Approve").click();
  await page.getByLabel("No campaign has measured it").check();
  await page.getByLabel("Reason").fill("the rule is sound");
  await button(page, "Approve and activate").click();
  await expect.poll(() => desk.told(REQUEST)).toEqual([BATTERY]);
});

test("reports say when there is too little data, and how each judge dimension predicts feedback", async () => {
  const judged = agentOn(service.store, "judged");
  for (let number = 0; number < 24; number++) {
    const [{ id }, score] = [await judged.record({ input: "q" }), number % 2];
    await judged.feedback({ trajectory_id: id, score });
    await service.store.feedback.add({
      ...{ id: `fb_${number}`, agent: "judged", target: { type: "trajectory_id", id }, source: "judge", score },
      ...{ comment: null, correction: null, name: "strict", given_at: new Date().toISOString(), given_by: "test" },
      dimensions: { solved: score, polite: 1 - score, ...(number < 3 && { brief: 1 }) },
    });
  }
  await service.settled();
  const page = await signedInAt("/reports?agent=judged");
  await expect.poll(() => page.locator(".measures strong").allInnerTexts()).toEqual(Array(3).fill("Too little data"));
  const findings = async () => (await rows(page).allInnerTexts()).map((text) => text.replace(/\s+/g, " ")).sort();
  await expect
    .poll(findings)
    .toEqual([
      expect.stringMatching(/^brief strict too little data 3 33.3% –/),
      expect.stringMatching(/^polite strict contradicts 24 0% -1.00/),
      expect.stringMatching(/^solved strict predicts 24 100% 1.00 0.9\d to 1.00/),
    ]);
  expect(await accessibilityFindings(page)).toEqual([]);

  await link(page, "memory settings").click();
  await page.getByLabel("Percent held out").fill("7");
  await page.getByLabel("Percent explored").fill("10");
  await page.getByLabel("writes lessons from failures").check();
  await button(page, "Save").click();
  await shows(page, "Saved.");
  const saved = await op.get("/v1/agents/judged/memory-settings");
  expect(saved).toMatchObject({
    holdout_rate: 0.07,
    explore_rate: 0.1,
    reflect: true,
    namespace: null,
    max_tokens: 1000,
  });
  await page.reload();
  expect(await page.getByLabel("Percent held out").inputValue()).toBe("7");
});
