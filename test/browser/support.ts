import { execFileSync } from "node:child_process";
import { join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { signedInOperator } from "../support/operator.ts";
import { startTestService } from "../support/service.ts";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function chromiumPath() {
  const found = execFileSync("sh", ["-c", "command -v chromium chromium-browser || true"], { encoding: "utf8" });
  const path = process.env.CHROMIUM ?? found.split("\n")[0];
  if (!path) throw new Error("these tests need chromium on PATH, or its path in CHROMIUM");
  return path;
}

/** One browser for a file. A page that it opens fails its test on a script error, a policy violation or a foreign request. */
export function browserForTests() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: chromiumPath(), args: QUIET });
  });
  afterAll(() => browser?.close());

  return async function open(url: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({ viewport: { width: 1366, height: 820 }, locale: "en-US", ...options });
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    const { origin } = new URL(url);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !/status of 4\d\d/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) faults.push(`asked for ${request.url()}`);
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return { page, faults };
  };
}

/** A service for a file, and pages that share its operator's session. */
export async function serviceWithOperator() {
  const open = browserForTests();
  const service = await startTestService();
  afterAll(() => service.close());
  const op = await signedInOperator(service.url, service.store, "ada");
  const [name, value] = op.headers.cookie.split("=");
  const storageState = {
    cookies: [{ name, value, url: service.url }],
    origins: [
      { origin: service.url, localStorage: [{ name: "spanwheel.csrf_token", value: op.headers["x-csrf-token"] }] },
    ],
  };
  const signedInAt = async (path: string) => (await open(service.url + path, { storageState })).page;
  return { service, op, signedInAt };
}

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
export const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true });
export const rows = (page: Page) => page.locator("tbody tr");
export const shows = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export async function signIn(page: Page, name: string, password: string) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** With a folder in SCREENSHOTS, every page that is checked is left there to be looked at. */
async function keepPicture(page: Page, variant: string) {
  if (!process.env.SCREENSHOTS) return;
  const { pathname, search } = new URL(page.url());
  const name = `${pathname}${search}-${variant}`.replace(/\W+/g, "-").slice(1);
  await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: variant.startsWith("html") });
}

/** Serious and critical findings of axe-core, in both themes. */
export async function accessibilityFindings(page: Page, within = "html") {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  const findings = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await keepPicture(page, `${within}-${colorScheme}`);
    const only = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
    const { violations } = await page.evaluate(
      ([within, only]) => window.axe.run(within, { resultTypes: ["violations"], preload: false, ...only }),
      [within, only],
    );
    for (const { id, impact, nodes } of violations) {
      if (impact === "serious" || impact === "critical")
        findings.push(`${colorScheme} ${id}: ${nodes[0].html.slice(0, 200)}`);
    }
  }
  return findings;
}

/** What is wider than its place at a phone's width, and so is cut off or must be scrolled to. */
export async function phoneFindings(page: Page) {
  const desktop = page.viewportSize();
  await page.setViewportSize({ width: 390, height: 844 });
  // Charts follow a change of width a moment later.
  await page.waitForFunction(() => [...document.querySelectorAll("svg")].every((svg) => svg.clientWidth <= 390));
  await keepPicture(page, "html-phone");
  const findings = await page
    .locator("html, dialog, .card, .table-scroll")
    .evaluateAll((boxes) =>
      boxes
        .filter((box) => box.scrollWidth > box.clientWidth + 1)
        .map((box) => `on a phone, ${box.className || box.tagName} is ${box.scrollWidth} px wide`),
    );
  await page.setViewportSize(desktop);
  return findings;
}

/** Presses a button that asks first, and says yes. */
export async function confirm(page: Page, name: string) {
  await button(page, name).click();
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
}

/** Moves as the back button does, which spares loading the UI and axe-core again. */
export async function moveTo(page: Page, path: string) {
  await page.evaluate((path) => {
    history.pushState(null, "", path);
    dispatchEvent(new PopStateEvent("popstate"));
  }, path);
}
