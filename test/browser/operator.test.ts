import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { readWebhook } from "../../src/features/alerts/index.ts";
import { PASSWORD, signedInOperator } from "../support/operator.ts";
import { clientOf, startTestService } from "../support/service.ts";
import { accessibilityFindings, browserForTests, button, confirm, link, rows, shows, signIn } from "./support.ts";

const open = browserForTests();

async function freshService() {
  const service = await startTestService();
  onTestFinished(() => service.close());
  return service;
}

async function approveInPage(page) {
  await button(page, "Approve").click();
  await page.getByLabel("No campaign has measured it").check();
  await page.getByLabel("Reason").fill("it reads well");
}

test("an operator signs in, reads the diff, approves and rolls back", async () => {
  const service = await freshService();
  const op = await signedInOperator(service.url, service.store, "ada");
  const first = await op.approve(await op.propose("shop", { prompt: { text: "Be brief.\nGuess freely." } }));
  const second = await op.propose("shop", { prompt: { text: "Be brief.\nNever\u200b guess." } });
  const active = async () => (await op.get("/v1/agents/shop/release")).release?.id;

  const { page } = await open(`${service.url}/releases/${second.id}`);
  await signIn(page, "ada", "not the password");
  await shows(page, "The name or the password is wrong");
  expect(await accessibilityFindings(page)).toEqual([]);
  await signIn(page, "ada", PASSWORD);
  await expect.poll(() => page.locator("ins").allInnerTexts()).toEqual(["Never⟨U+200B⟩ guess."]);
  expect(await page.locator("del").allInnerTexts()).toEqual(["Guess freely."]);

  await approveInPage(page);
  expect(await active()).toBe(first.id);
  await button(page, "Approve and activate").click();
  await button(page, "Roll back").click();
  expect(await active()).toBe(second.id);
  await page.getByLabel("Reason").fill("too terse");
  await button(page, "Roll back now").click();
  await button(page, "Return to this release").waitFor();
  expect(await active()).toBe(first.id);

  await link(page, "Audit log").click();
  await expect.poll(() => rows(page).first().innerText()).toMatch(/ada.*release\.rollback.*too terse/s);
  expect(await rows(page).nth(1).innerText()).toMatch(/ada.*release\.approve.*unevaluated.*it reads well/s);

  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
});

test("an approval is refused when another release went live after the operator looked", async () => {
  const service = await freshService();
  const op = await signedInOperator(service.url, service.store, "ada");
  const mine = await op.propose("shop", { prompt: { text: "Mine." } });
  const { page } = await open(`${service.url}/releases/${mine.id}`);
  await signIn(page, "ada", PASSWORD);
  await approveInPage(page);
  const theirs = await op.approve(await op.propose("shop", { prompt: { text: "Theirs." } }));
  await button(page, "Approve and activate").click();
  await shows(page, "The active release changed after you opened this");
  expect((await op.get("/v1/agents/shop/release")).release.id).toBe(theirs.id);

  await page.keyboard.press("Escape");
  await button(page, "Reject").click();
  await button(page, "Reject it").click();
  await expect.poll(async () => (await op.get(`/v1/releases/${mine.id}`)).status).toBe("rejected");

  await link(page, "Releases").first().click();
  await button(page, "Propose a release").click();
  await page.getByLabel("Model").fill("small-model");
  await page.getByLabel("Its provider").fill("local");
  await button(page, "Propose").click();
  await expect.poll(() => page.locator("ins").allInnerTexts()).toEqual(["name: small-model", "provider: local"]);
  expect(await page.locator("del").count()).toBe(0);
});

test("the set-up link makes the first operator, who manages keys, the webhook, operators and their password", async () => {
  const service = await freshService();
  const received = [];
  const receiver = createServer((request, response) => {
    received.push(request.url);
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  onTestFinished(() => void receiver.close());

  const { page } = await open(`${service.url}/settings/keys`);
  await page.getByRole("main").getByRole("link", { name: "Sign in" }).click();
  await shows(page, "There is no operator yet");
  await page.goto(`${service.url}/setup#${await service.store.operators.issueSetupToken()}`);
  await page.getByLabel("Name").fill("ada");
  await page.getByLabel("Password").fill(PASSWORD);
  expect(await accessibilityFindings(page)).toEqual([]);
  await button(page, "Create and sign in").click();
  await shows(page, "Connect an agent");
  expect(page.url()).toBe(`${service.url}/`);
  expect(await accessibilityFindings(page)).toEqual([]);

  await link(page, "Settings").click();
  await link(page, "Keys").click();
  await button(page, "Make a key").click();
  await page.getByRole("checkbox", { name: /^read/ }).check();
  await button(page, "Make the key").click();
  const reader = clientOf(service.url, await page.locator("dialog pre").innerText());
  expect((await reader.request("/v1/agents")).status).toBe(200);
  await button(page, "Done").click();
  await confirm(page, "Revoke");
  await shows(page, "revoked");
  expect((await reader.request("/v1/agents")).status).toBe(401);

  await link(page, "Webhook").click();
  await page.getByLabel("URL").fill(`http://127.0.0.1:${receiver.address().port}/hook`);
  await page.getByLabel("A cycle of the improvement loop has finished").uncheck();
  await button(page, "Save").click();
  await button(page, "Send a test").click();
  await shows(page, "arrived: HTTP 200");
  expect(received).toEqual(["/hook"]);
  const { events } = await readWebhook(service.store.settings);
  expect(events).toEqual([
    "recorder_silent",
    "tool_failures",
    "candidate_waiting",
    "rollback_recommended",
    "new_finding",
  ]);

  await link(page, "Operators").click();
  await button(page, "Add an operator").click();
  await page.getByLabel("Name").fill("grace");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Add").click();
  await confirm(page, "Remove");
  await expect.poll(() => rows(page).count()).toBe(1);

  const other = await signedInOperator(service.url, service.store, "lin");
  const body = JSON.stringify({ url: null, events, silent_after_minutes: 77 });
  await other.request("/v1/webhook", { method: "PUT", headers: { "content-type": "application/json" }, body });
  await link(page, "Webhook").click();
  expect(await page.getByLabel("Minutes without a turn").inputValue()).toBe("77");

  await link(page, "Password").click();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another long password");
  await button(page, "Change the password").click();
  await button(page, "Sign in").waitFor();
  await signIn(page, "ada", "another long password");
  await button(page, "Sign out").waitFor();
});

test("a recovery shows on every page, and a failed sign-in in an agent's audit log", async () => {
  const service = await freshService();
  const name = "प्रिया शर्मा";
  await service.store.operators.add({ name, password: PASSWORD }, { actor: "cli:bot", isRecovery: true });
  const { page } = await open(`${service.url}/audit?agent=shop`);
  await signIn(page, name, "not her password");
  await shows(page, "password is wrong");
  await signIn(page, name, PASSWORD);
  await shows(page, `cli:bot changed the operator "${name}" with --recover`);
  await shows(page, "operator.sign_in_failed");
  expect(await accessibilityFindings(page)).toEqual([]);
});
