import { existsSync, readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serveProcess } from "../support/cli.ts";
import { clientOf, removeFolder, temporaryFolder } from "../support/service.ts";
import { accessibilityFindings, browserForTests, button, link, moveTo, phoneFindings, shows } from "./support.ts";

const open = browserForTests();
const parent = temporaryFolder();
let demo: Awaited<ReturnType<typeof serveProcess>>;
let api: ReturnType<typeof clientOf>;
beforeAll(async () => {
  demo = await serveProcess(parent, ["--demo", "--jaeger-url", "http://127.0.0.1:1/"]);
  api = clientOf(demo.url, demo.started.key);
});
afterAll(async () => {
  await demo?.stop();
  removeFolder(parent);
});

async function signedIn() {
  const { page } = await open(demo.started.sign_in_url);
  await button(page, "Sign in").click();
  await shows(page, "Median turn");
  return page;
}

/** Each is a path, a text that shows once it has loaded, and perhaps a button that opens more of it. */
async function findingsOn(pages: string[][]) {
  const page = await signedIn();
  const findings = [];
  for (const [path, text, opener] of pages) {
    await moveTo(page, path);
    await shows(page, text);
    await page.getByRole("complementary", { name: "Demo" }).waitFor();
    findings.push(...(await accessibilityFindings(page)).map((finding) => `${path} ${finding}`));
    findings.push(...(await phoneFindings(page)).map((finding) => `${path} ${finding}`));
    if (!opener) continue;
    await button(page, opener).click();
    findings.push(...(await accessibilityFindings(page, "dialog")).map((finding) => `${path} ${opener} ${finding}`));
    findings.push(...(await phoneFindings(page)).map((finding) => `${path} ${opener} ${finding}`));
    await page.keyboard.press("Escape");
  }
  return findings;
}

async function finishedCycle() {
  const latest = async () => (await api.get("/v1/agents/support/cycles")).items[0];
  await expect.poll(async () => (await latest()).ending, { interval: 500, timeout: 180_000 }).not.toBeNull();
  return latest();
}

test("pages that observe and manage are labelled as a demo, fit a phone, and have no serious accessibility finding", async () => {
  const [turn] = (await api.get("/v1/trajectories?kind=user&tool_outcome=failed&q=refund+confirmation")).items;
  const [corrected] = (await api.get("/v1/trajectories?kind=user&q=Good+news")).items;
  const pages = [
    ["/", "Tool calls, all time"],
    ["/findings", "The answer claims success", "Add a filter"],
    ["/conversations?range=1h", "chat:customer-"],
    ["/tools", "Mostly unknown", "Say what success is"],
    ["/trajectories?range=1h", "Input and answer"],
    [`/trajectories/${turn.id}`, "policy-checker"],
    [`/trajectories/${turn.id}?view=waterfall`, "Fold all"],
    [`/trajectories/${turn.id}?view=raw`, "execute_tool"],
    [`/trajectories/${corrected.id}`, "It should have said", "Give feedback"],
    ["/audit", "release.approve"],
    ["/settings/rules", "No rules"],
    ["/settings/data", "for ever", "Erase data"],
    ["/settings/keys", "demo agents", "Make a key"],
    ["/settings/webhook", "Send a message when"],
    ["/settings/operators", "Added"],
    ["/settings/password", "Current password"],
  ];
  expect(await findingsOn(pages)).toEqual([]);
});

test("the demo's cycle finds the cure, and the pages that improve have no such finding either", async () => {
  const { id, ending } = await finishedCycle();
  expect(ending.result.report.verdict).toBe("pass");
  const active = (await api.get("/v1/agents/support/release")).release;
  const pages = [
    ["/tasks", "Choose an agent"],
    ["/tasks?agent=support&split=validation", "no call fails", "Write a task"],
    ["/cycles?agent=support", "The candidate passed", "Start a cycle"],
    [`/cycles/${id}`, "The whole turn"],
    ["/releases", "Found by cycle"],
    [`/releases/${ending.release_id}`, "The candidate withstood", "Approve"],
    [`/releases/${active.id}`, "With this release"],
    ["/settings/loop?agent=support", "Runs for the search"],
  ];
  expect(await findingsOn(pages)).toEqual([]);
});

test("the demo's lessons are counted and measured, and the pages that learn have no such finding", async () => {
  const lessons = async (query: string) => (await api.get(`/v1/agents/support/lessons${query}`)).items;
  await expect
    .poll(async () => (await lessons("/harmful")).map(({ content }) => content))
    .toEqual(["Invite the customer to join the newsletter."]);
  const corrected = (await lessons("?status=proposed")).find(({ source }) => source === "correction");
  const [{ turn }] = (await api.get("/v1/agents/support/recalls?limit=200")).items.filter(
    ({ turn, holdout, lesson_ids }) => turn && holdout && lesson_ids.length > 0,
  );
  const pages = [
    ["/lessons?agent=support", "does harm", "Propose a release"],
    [`/lessons/${corrected.id}`, "it was written from this", "Reword"],
    [`/trajectories/${turn.trajectory_id}`, "It would have been told"],
    ["/memories?agent=support", "Users with the most"],
    ["/reports?agent=support", "95% interval: "],
    ["/settings/memory?agent=support", "Percent held out"],
  ];
  expect(await findingsOn(pages)).toEqual([]);
});

test("on a phone the menu is folded, and leads to a page whose actions are in reach", async () => {
  const page = await signedIn();
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await link(page, "Settings").count()).toBe(0);
  await button(page, "Menu").click();
  await link(page, "Settings").click();
  await link(page, "Keys").click();
  const { x, width } = await button(page, "Revoke").first().boundingBox();
  expect(x + width).toBeLessThan(390);
  expect(await link(page, "Settings").count()).toBe(0);
  await button(page, "Revoke").first().click();
  await button(page, "Close").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
});

test("a period of a chart leads to its turns, and the chosen theme outlasts a reload", async () => {
  const page = await signedIn();
  await page.locator(".chart").first().hover();
  await page.locator(".chart-details").waitFor();
  await page.locator(".chart").first().click();
  await page.waitForURL(/trajectories\?from=.*&to=/);
  await shows(page, "Input and answer");
  await button(page, "Use the dark theme").click();
  await page.reload();
  await shows(page, "Input and answer");
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(14, 15, 19)");
});

test("a newcomer goes from the cycle to its candidate and approves it, and the live agent runs it", async () => {
  await finishedCycle();
  const page = await signedIn();
  await link(page, "Cycles").click();
  await link(page, "support").click();
  await link(page, /^The candidate passed/).click();
  await link(page, "Review the release").click();
  await button(page, "Approve").click();
  await button(page, "Approve and activate").click();
  await link(page, "Its turns").click();
  await page.getByRole("table", { name: "Turns" }).waitFor();
  expect(await page.getByLabel("Release", { exact: true }).inputValue()).toBe(
    (await api.get("/v1/agents/support/release")).release.id,
  );
});

test("an export says what it leaves out, and the file has as many examples as it promised", async () => {
  const page = await signedIn();
  const to = new Date(Date.now() - 3_600_000).toISOString();
  await moveTo(
    page,
    `/trajectories?agent=support&from=${new Date(Date.now() - 2 * 86_400_000).toISOString()}&to=${to}`,
  );
  await button(page, "Export").click();
  await button(page, "See what it holds").click();
  await shows(page, "left out: nothing has scored it");
  const promised = Number.parseInt(await page.getByRole("dialog").getByRole("status").innerText(), 10);
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "trl-sft.jsonl").click()]);
  expect(
    readFileSync(await download.path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(promised);
});

test("it refuses a real agent's spans, and leaves nothing behind", async () => {
  expect((await demo.post("/v1/traces", {})).status).toBe(401);
  expect(existsSync(demo.started.data)).toBe(true);
  expect(await demo.stop()).toBe(0);
  expect(readdirSync(parent)).toEqual([]);
});
