import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { deskModel } from "./desk.ts";
import { type ShopTurn, shopTurn } from "./shop.ts";
import {
  accessibilityFindings,
  button,
  confirm,
  link,
  moveTo,
  phoneFindings,
  rows,
  serviceWithOperator,
  shows,
} from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();
const modelUrl = await deskModel();

const times = (count: number, turn: (at: number) => ShopTurn) => Array.from({ length: count }, (_, at) => turn(at));
const put = (path: string, body: object) =>
  op.request(path, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

async function record(agent: string, turns: ShopTurn[]) {
  await service.send(turns.flatMap(shopTurn), { "service.name": agent });
  await service.settled();
}

const column = (page: Page, header: string, table = page.getByRole("table").last()) =>
  table.locator(`td[data-header="${header}"]`);
const firstLines = async (page: Page, header: string) =>
  (await column(page, header).allInnerTexts()).map((text) => text.trim().split("\n")[0]);
const faultsOf = async (page: Page, within?: string) => [
  ...(await accessibilityFindings(page, within)),
  ...(await phoneFindings(page)),
];

async function csvOf(page: Page) {
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "CSV").click()]);
  return readFileSync(await download.path(), "utf8")
    .trim()
    .split(/\r?\n/)
    .slice(1);
}

async function addFilter(page: Page, by: string, value: string, key?: string) {
  await button(page, "Add a filter").click();
  await page.getByLabel("Filter by").selectOption({ label: by });
  if (key) await page.getByLabel("Key").fill(key);
  const field = page.getByLabel("Value");
  await (by === "Finding" ? field.selectOption({ label: value }) : field.fill(value));
  await button(page, "Apply").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** The costliest of the week first. They are in no order by name or by count of turns. */
const SPENDERS = ["mia", "ada", "zoe", "kim", "bob", "uma", "eli", "tom", "gus", "noa", "ian", "cat"];
const FALSE_CLAIM = "Your order has been cancelled.";

await record("shop", [
  ...SPENDERS.map((user, rank) => ({ user, tokens: 400_000 * (20 - rank), daysAgo: 1 + (rank % 6) })),
  ...times(6, () => ({ user: "cat", error: "the order has shipped", output: "Sorry, it has shipped." })),
  { user: "ian", input: "Please cancel my kettle", error: "the warehouse is closed", output: FALSE_CLAIM },
  ...["cat", "noa", "old-timer"].map((user) => ({ user, tokens: 40_000_000, daysAgo: 9 })),
]);

test("from the overview, the worst finding's example is at most two clicks away", async () => {
  const page = await signedInAt("/");
  await expect
    .poll(() => page.getByRole("table", { name: "Findings" }).locator(".row-link").allInnerTexts())
    .toEqual([
      "The answer claims success, and the call failed",
      "cancel_order: the order has shipped",
      "cancel_order: the warehouse is closed",
    ]);
  expect(await page.getByRole("heading", { level: 2 }).first().innerText()).toBe("What is going wrong");

  await rows(page).first().locator(".row-link").click();
  await page.getByRole("region", { name: "Examples" }).getByText(FALSE_CLAIM).waitFor();
  await shows(page, "What the rule misses");
  expect(await faultsOf(page)).toEqual([]);
  await link(page, "Open the turn").click();
  await page.getByRole("heading", { name: "Please cancel my kettle" }).waitFor();

  await moveTo(page, "/");
  await rows(page).first().getByRole("link", { name: "Example 1" }).click();
  await page.getByRole("heading", { name: "Please cancel my kettle" }).waitFor();
  await link(page, "The answer claims success, and the call failed").waitFor();
});

test("which ten users cost most last week takes at most three clicks from the overview", async () => {
  const page = await signedInAt("/");
  await link(page, "By user").click();
  await expect.poll(async () => (await firstLines(page, "User")).slice(0, 10)).toEqual(SPENDERS.slice(0, 10));
  expect((await firstLines(page, "Cost")).slice(0, 2)).toEqual(["$20.00", "$19.00"]);

  await page.getByLabel("Time range").selectOption("all");
  await expect.poll(async () => (await firstLines(page, "User")).slice(0, 3)).toEqual(["noa", "cat", "old-timer"]);
});

test("a breakdown groups by a typed attribute, sorts, filters, compares, and leads to the turns that it counts", async () => {
  await record("tenants", [
    ...times(30, (at) => ({ attributes: { tenant: "=acme" }, user: `a${at % 2}`, error: at < 20 ? "no" : undefined })),
    ...times(25, () => ({ attributes: { tenant: "globex" }, user: "a0" })),
    ...times(20, (at) => ({ user: `lone${at}` })),
  ]);
  const page = await signedInAt("/breakdown?agent=tenants");
  await page.getByLabel("Group by").selectOption({ label: "Another attribute…" });
  await page.getByLabel("Key").fill("gen_ai.input.messages");
  await button(page, "Group").click();
  await shows(page, "Must name one of your own attributes");
  await page.getByLabel("Key").fill("tenant");
  await button(page, "Group").click();
  await expect.poll(() => firstLines(page, "tenant")).toEqual(["=acme", "globex", "No tenant"]);
  await link(page, "Turns").click();
  await expect.poll(() => firstLines(page, "Turns")).toEqual(["20", "25", "30"]);

  await page.getByLabel("Compare No tenant").check();
  await page.getByLabel("Compare =acme").check();
  await page.reload();
  const failures = page.getByRole("row", { name: /^Failed tool calls/ });
  expect(await failures.innerText()).toMatch(/0%.*20 calls\s+66\.7%.*30 calls\s+\+66\.7 points.*higher/s);
  expect(await faultsOf(page)).toEqual([]);
  await button(page, "Close the comparison").click();

  await addFilter(page, "User", "a0");
  await expect.poll(() => firstLines(page, "Turns")).toEqual(["15", "25"]);
  expect(await csvOf(page)).toEqual([expect.stringMatching(/^"?'=acme"?,15,/), expect.stringMatching(/^globex,25,/)]);
  await column(page, "Failed calls").getByRole("link", { name: "10" }).click();
  await page.getByRole("heading", { name: "10 turns" }).waitFor();
  await button(page, "tenant: =acme").waitFor();
  await page.locator(".row-link").first().click();
  await link(page, "=acme").click();
  await page.getByRole("heading", { name: "30 turns" }).waitFor();

  await moveTo(page, "/trajectories?agent=tenants&limit=5");
  await addFilter(page, "Attribute tenant", "=acme");
  await page.getByRole("heading", { name: "30 turns" }).waitFor();
  await addFilter(page, "Finding", "cancel_order: no");
  await button(page, "Finding: cancel_order: no").waitFor();
  await page.getByRole("heading", { name: "20 turns" }).waitFor();
  expect(await csvOf(page)).toHaveLength(20);
});

test("a user and a conversation with awkward ids have pages, and the chat is paged", async () => {
  const [user, conversation] = ["ada/100%25@example.com", ".."];
  await record(
    "chatty",
    times(32, (at) => ({ user, conversation, input: `<b>${at}</b>`, error: at === 0 ? "too late" : undefined })),
  );
  await op.call("/v1/feedback", { agent: "chatty", conversation_id: conversation, score: 0, comment: "It went on." });
  const page = await signedInAt("/users?agent=chatty");
  await link(page, user).click();
  await page.reload();
  await page.getByRole("heading", { name: user }).waitFor();
  await link(page, "cancel_order: too late").waitFor();
  await link(page, conversation).waitFor();
  expect(await faultsOf(page)).toEqual([]);

  await link(page, conversation).click();
  const said = () => page.locator(".from-user p").allInnerTexts();
  await expect.poll(said).toEqual(Array.from({ length: 30 }, (_, at) => `<b>${at}</b>`));
  await button(page, /cancel_order.*too late/).click();
  await shows(page, "Failed because");
  expect(await page.locator(".facts").innerText()).toMatch(/Cost\s+\$0\.32/);
  await link(page, "Newer").click();
  await expect.poll(said).toEqual(["<b>30</b>", "<b>31</b>"]);
  await shows(page, "It went on.");
  expect(await faultsOf(page)).toEqual([]);

  await link(page, "Open the turn").last().click();
  await link(page, "Read it all").waitFor();
  await link(page, user).click();
  await page.getByRole("heading", { name: "1 conversation" }).waitFor();
  expect(await csvOf(page)).toHaveLength(1);
});

test("a prompt version shows its changes and results against the previous one, or any other", async () => {
  const versions = ["Be brief.", "Be brief and kind.", "Be brief and firm."];
  await record(
    "writer",
    versions.flatMap((prompt, at) => times(at + 1, () => ({ prompt, daysAgo: 30 - at }))),
  );
  const page = await signedInAt("/prompts?agent=writer");
  await expect.poll(() => firstLines(page, "Turns")).toEqual(["3", "2", "1"]);
  await page.locator(".row-link").first().click();
  const changed = () => page.locator(".diff :is(del, ins)").allInnerTexts();
  await expect.poll(changed).toEqual([versions[1], versions[2]]);
  await page.getByLabel("Compare with").selectOption({ index: 2 });
  await expect.poll(changed).toEqual([versions[0], versions[2]]);
  await page.getByRole("row", { name: /^Cost of a turn.*1 turn.*3 turns/ }).waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test("an unknown cost is never 0, and an operator's price reaches stored turns until it is removed", async () => {
  await record(
    "local",
    times(2, () => ({ model: "home-made", tokens: 1_000_000, error: "no" })),
  );
  const page = await signedInAt("/?agent=local");
  const cost = page.locator(".total", { hasText: "By model" });
  await expect.poll(() => cost.locator("strong").innerText()).toBe("no price");
  await expect
    .poll(() => column(page, "Wasted cost", page.getByRole("table", { name: "Findings" })).allInnerTexts())
    .toEqual(["no price\n2 unpriced"]);
  await cost.getByRole("link", { name: "2 unpriced" }).click();
  await expect.poll(() => firstLines(page, "Cost")).toEqual(["no price", "no price"]);
  await page.goBack();

  await link(page, "Set prices").click();
  await button(page, "Set a price").click();
  await page.getByLabel("Input", { exact: true }).fill("1.5");
  await page.getByLabel("Output", { exact: true }).fill("2000000");
  await button(page, "Save").click();
  await page.locator("[name=output][aria-invalid]").waitFor();
  expect(await faultsOf(page, "dialog")).toEqual([]);
  await page.getByLabel("Output", { exact: true }).fill("2");
  await put("/v1/prices", { items: [{ model: "other", input: 1, output: 1 }] });
  await button(page, "Save").click();
  await button(page, "Start again from what is saved").click();
  await page.getByLabel("Input", { exact: true }).fill("1.5");
  await page.getByLabel("Output", { exact: true }).fill("2");
  await button(page, "Save").click();
  await shows(page, "Every turn has a price.");
  expect(await faultsOf(page)).toEqual([]);
  await link(page, "Overview").click();
  await expect.poll(() => cost.locator("strong").innerText()).toBe("$3.00");

  await put("/v1/prices", { items: (await op.get("/v1/prices")).items.filter(({ model }) => model !== "other") });
  await page.goBack();
  await page.getByText("other", { exact: true }).waitFor({ state: "detached" });
  await confirm(page, "Remove");
  await button(page, "Set a price").waitFor();
});

test("a finding says whether it fell under the active release", async () => {
  await record(
    "mended",
    times(30, () => ({ error: "no" })),
  );
  const release = await op.propose("mended", { prompt: { text: "Check first." } });
  await op.approve(release);
  const attributes = { "spanwheel.release.digest": release.digest };
  await record(
    "mended",
    times(30, () => ({ daysAgo: -0.01, attributes })),
  );
  const page = await signedInAt("/findings?agent=mended");
  await link(page, "cancel_order: no").click();
  await shows(page, `It fell since ${release.id} became active`);
  await page.getByRole("row", { name: /^Turns with it 100%.*30 turns 0%.*30 turns/ }).waitFor();
  await page.getByLabel("Time range").selectOption("1h");
  await shows(page, "None of these turns has this finding");
});

test("one press makes tasks of a finding, and says why no cycle began or goes to it", async () => {
  await record(
    "desk",
    times(40, (at) => ({
      input: `Cancel order ${at}`,
      conversation: `c${at}`,
      prompt: "Help.",
      error: "no such order",
    })),
  );
  const page = await signedInAt("/findings?agent=desk");
  await link(page, "cancel_order: no such order").click();
  await button(page, "Make tasks and start a cycle").click();
  await shows(page, /\d+ tasks added, and no cycle began/);
  expect(await link(page, "See the tasks").getAttribute("href")).toBe("/tasks?agent=desk");

  await put("/v1/agents/desk/loop-settings", { agent_model: { name: "plain", base_url: modelUrl } });
  await page.reload();
  await button(page, "Make tasks and start a cycle").click();
  await page.waitForURL(/\/cycles\//);
  expect(page.url()).toContain((await op.get("/v1/agents/desk/cycles")).items[0].id);
});
