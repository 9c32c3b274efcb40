import { afterAll, beforeAll, expect, test } from "vitest";
import { seed } from "../app/access/seed.ts";
import { CLIENT, startProvider } from "../features/access/provider.ts";
import { serveProcess, spanwheel } from "../support/cli.ts";
import { PASSWORD, signIn as signInByApi } from "../support/operator.ts";
import { freePort } from "../support/ports.ts";
import { removeFolder, temporaryFolder } from "../support/service.ts";
import { accessibilityFindings, browserForTests, button, confirm, link, moveTo, shows, signIn } from "./support.ts";

const open = browserForTests();
const data = temporaryFolder();
const people = { vi: { email: "vi@example.com", groups: ["cn=staff,dc=example"] }, nobody: {} };

let url: string;
let provider: Awaited<ReturnType<typeof startProvider>>;
let service: Awaited<ReturnType<typeof serveProcess>>;
let known: Awaited<ReturnType<typeof seed>>["known"];

beforeAll(async () => {
  const port = await freePort();
  // Another site than the provider's, so that the browser treats the way back as it would in production.
  url = `http://localhost:${port}`;
  provider = await startProvider(url, people);
  await spanwheel(["operator", "create", "ada", "--password-stdin", "--data", data], { input: PASSWORD });
  process.env.SPANWHEEL_OIDC_CLIENT_SECRET = CLIENT.clientSecret;
  service = await serveProcess(data, [
    ...["--port", String(port), "--public-url", url, "--oidc-issuer", provider.issuer],
    ...["--oidc-client-id", CLIENT.clientId, "--oidc-role", "viewer=cn=staff,dc=example;default:reviewer=support"],
  ]);
  ({ known } = await seed(await signInByApi(service.url, "ada", PASSWORD), `${service.url}/v1/nowhere`));
});
afterAll(async () => {
  provider?.close();
  await service?.stop();
  removeFolder(data);
});

async function throughProvider(path: string, who: string) {
  const { page, faults } = await open(url + path);
  await button(page, "Continue with single sign-on").click();
  await page.getByLabel("Account").fill(who);
  await button(page, "Go on").click();
  await page.waitForURL(({ origin }) => origin === url);
  faults.splice(0, faults.length, ...faults.filter((fault) => !fault.startsWith(`asked for ${provider.issuer}/`)));
  return page;
}

test("single sign-on leads back to the page that was asked for, and a viewer is offered no change", async () => {
  const page = await throughProvider("/tasks?agent=desk", "vi");
  await shows(page, "quokka");
  expect(page.url()).toBe(`${url}/tasks?agent=desk`);
  const refused: string[] = [];
  page.on("response", (response) => response.status() === 403 && refused.push(response.url()));

  const single = "trajectories releases lessons cycles findings".split(" ");
  const paths = [
    ..."tasks cycles releases lessons trajectories usage review".split(" "),
    ..."rules prices questions loop memory data".split(" ").map((name) => `settings/${name}`),
    ...single.map((name) => `${name}/${encodeURIComponent(known[`${name}/`][0])}`),
  ];
  const offered = new Set();
  for (const path of paths) {
    // So that the cards of the page before are not taken for this one's.
    await moveTo(page, "/nowhere");
    await shows(page, "There is no page");
    await moveTo(page, `/${path}?agent=desk`);
    await page.locator("main .card", { hasNotText: "There is no page" }).first().waitFor();
    await page.waitForFunction(() => !document.querySelector("main .loading"));
    const buttons = page.locator("main :is(.button.primary, [aria-haspopup], [type=submit]):visible");
    for (const name of await buttons.allInnerTexts()) offered.add(name);
    if (path === "settings/loop") expect(await accessibilityFindings(page)).toEqual([]);
  }
  // The one without text is the calendar of the time range.
  expect([...offered].sort()).toEqual(["", "Add a filter"]);
  expect(await link(page, /^(Import|Memories|Keys)$/).count()).toBe(0);
  await moveTo(page, "/settings/keys");
  await shows(page, "Your role does not allow this page");
  expect(refused).toEqual([]);
});

test("a new group holds from the next sign-in, and someone without any is told why", async () => {
  people.vi.groups.push("support");
  const page = await throughProvider(`/trajectories/${known.trajectory_id[0]}`, "vi");
  await button(page, "Make a task").waitFor();
  expect(await button(page, "Erase").count()).toBe(0);
  await button(page, "Give feedback").click();
  await page.getByLabel("Comment").fill("Too slow.");
  await button(page, "Send").click();
  await shows(page, "by vi@example.com (sso)");
  await shows(await throughProvider("/", "nobody"), /none of your groups has a role/i);
});

test("an admin with a password changes a role, and requires a second approver", async () => {
  const { page } = await open(`${url}/settings/operators`);
  await button(page, "Continue with single sign-on").waitFor();
  expect(await accessibilityFindings(page, "main")).toEqual([]);
  await signIn(page, "ada", PASSWORD);
  await button(page, "Add an operator").click();
  await page.getByLabel("Name").fill("bo");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Add").click();
  await button(page, "Change role").click();
  await page.getByLabel("Role", { exact: true }).selectOption("viewer");
  await button(page, "Save").click();
  await page.getByRole("row", { name: /^bo viewer/ }).waitFor();
  await confirm(page, "Require a second person");
  await button(page, "End this rule").waitFor();
  expect(await accessibilityFindings(page)).toEqual([]);

  await moveTo(page, `/releases/${known.candidate[0]}`);
  await shows(page, "another admin must activate it");
  expect([await button(page, "Approve").count(), await button(page, "Reject").count()]).toEqual([0, 1]);
});
