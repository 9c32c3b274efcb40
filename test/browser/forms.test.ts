import { once } from "node:events";
import { createServer } from "node:http";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { accessibilityFindings, button, serviceWithOperator, shows } from "./support.ts";

const { op, signedInAt } = await serviceWithOperator();

const put = (path: string, body: object) =>
  op.request(path, { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/** What a screen reader is told is wrong with a field. */
const problemOf = (page: Page, label: string) =>
  page
    .getByLabel(label, { exact: true })
    .evaluate(
      (field) =>
        field.ariaInvalid && document.getElementById(field.getAttribute("aria-describedby").split(" ")[0]).textContent,
    );

function changesSentBy(page: Page) {
  const sent: string[] = [];
  page.on("request", (request) => request.method() !== "GET" && sent.push(new URL(request.url()).pathname));
  return sent;
}

test("a double press is one request, by mouse or by key", async () => {
  const page = await signedInAt("/settings/loop?agent=twice");
  const sent = changesSentBy(page);
  await button(page, "Save").dblclick();
  await shows(page, "Saved.");
  expect(sent).toHaveLength(1);

  await page.getByLabel("Runs at once").fill("2");
  await page.getByText("Saved.").waitFor({ state: "detached" });
  await page.locator("form").evaluate((form: HTMLFormElement) => {
    form.requestSubmit();
    form.requestSubmit();
  });
  await shows(page, "Saved.");
  expect(sent).toHaveLength(2);
});

test("what is invalid is said beside its field, whether the service or the browser finds it", async () => {
  const page = await signedInAt("/settings/loop?agent=picky");
  await page.getByLabel("Repeats of each task").fill("21");
  await page.getByLabel("Judge", { exact: true }).fill("strict");
  await page.getByLabel("Judge's base URL").fill("ftp://models.example");
  await button(page, "Save").click();
  await expect.poll(() => problemOf(page, "Repeats of each task")).toBe("Must be at most 20.");
  expect(await problemOf(page, "Judge's base URL")).toMatch(/^Must be a full address/);
  expect(await page.locator(":focus").inputValue()).toBe("ftp://models.example");
  expect(await accessibilityFindings(page)).toEqual([]);

  await page.getByLabel("Runs at once").clear();
  await button(page, "Save").click();
  await expect.poll(() => problemOf(page, "Runs at once")).toBe("Please fill out this field.");
});

test.each([
  ["/settings/loop?agent=shared", "Runs at once", "/v1/agents/shared/loop-settings", { repeats: 7 }],
  ["/settings/memory?agent=shared", "Most tokens", "/v1/agents/shared/memory-settings", { max_memories: 7 }],
  ["/settings/webhook", "Minutes without a turn", "/v1/webhook", { url: null, events: [] }],
  ["/settings/data", "Days to keep a trace", "/v1/retention", { days: 700 }],
])("saving %s from a stale form is a conflict", async (address, label, path, theirs) => {
  const page = await signedInAt(address);
  const isInDialog = address === "/settings/data";
  if (isInDialog) await button(page, "Change retention").click();
  await page.getByLabel(label).fill("33");
  await put(path, theirs);
  const stored = await op.get(path);
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await button(page, "Save").click();
  await shows(page, "Someone else has changed this since you loaded it");
  expect(await op.get(path)).toEqual(stored);
  expect(await page.getByLabel(label).inputValue()).toBe("33");

  await button(page, "Start again from what is saved").click();
  await page.getByLabel(label).fill("34");
  await button(page, "Save").click();
  await expect.poll(async () => Object.values(await op.get(path))).toContain(34);
  if (!isInDialog) expect(await op.get(path)).toMatchObject(theirs);
});

test("an address that is not saved is neither called saved nor credited with a delivery", async () => {
  const received = [];
  const receiver = createServer((request, response) => {
    received.push(request.url);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  onTestFinished(() => void receiver.close());
  const origin = `http://127.0.0.1:${receiver.address().port}`;

  const page = await signedInAt("/settings/webhook");
  await page.getByLabel("URL").fill(`${origin}/old`);
  await button(page, "Save").click();
  await button(page, "Send a test").click();
  await shows(page, "arrived: HTTP 200");

  await page.getByLabel("URL").fill(`${origin}/new`);
  await shows(page, "This address is not saved yet");
  expect(await page.getByRole("main").innerText()).not.toMatch(/Saved\.|HTTP 200|Send a test/);
  await button(page, "Save").click();
  await shows(page, "Nothing has been sent there yet");
  await button(page, "Send a test").click();
  await shows(page, "arrived: HTTP 200");
  expect(received).toEqual(["/old", "/new"]);
});
