import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { longTurn } from "../features/turns/long-turn.ts";
import { startTestService, type TestService } from "../support/service.ts";
import { ERROR, messages, OK, result, trace } from "../support/spans.ts";
import { browserForTests, button, link, rows, shows } from "./support.ts";

const open = browserForTests();
let service: TestService;
beforeAll(async () => {
  service = await startTestService({ jaegerUrl: "http://127.0.0.1:1/jaeger", grafanaUrl: "http://127.0.0.1:2" });
});
afterAll(() => service?.close());

/** Sends one turn with one tool call, and returns its id. */
async function sendTurn(agentName: string, input: string, toolName: string, toolResult: unknown, values = {}) {
  const { agent, tool, traceId } = trace();
  const said = {
    "gen_ai.input.messages": messages("user", input),
    "gen_ai.output.messages": messages("assistant", `re: ${input}`),
    ...values,
  };
  await service.send([agent(1, null, said, { status: OK }), tool(2, 1, toolName, result(toolResult))], {
    "service.name": agentName,
  });
  await service.settled();
  return `${traceId}-0000000000000001`;
}

test("an empty service says how to connect, and fills when a turn arrives", async () => {
  const { page } = await open(`${service.url}/trajectories`);
  await shows(page, `spanwheel connect openclaw --url ${service.url}`);
  await sendTurn("first", "hello there", "noop", { ok: true });
  await link(page, "hello there").waitFor();
});

test("a failing tool leads through its error to the turn, and back to the same list", async () => {
  const talk = { "gen_ai.conversation.id": "talk" };
  await sendTurn("shop", "deploy the docs", "deploy", { exitCode: 0 }, talk);
  await sendTurn("shop", "deploy the blog", "deploy", { exitCode: 7 });
  await sendTurn("shop", "look it up", "lookup", { ok: true });
  const id = await sendTurn(
    "shop",
    "deploy the site",
    "deploy",
    { error: "disk 3 is full", log: "step one\nstep two" },
    talk,
  );

  const { page } = await open(`${service.url}/tools?agent=shop&range=all`);
  await expect.poll(() => page.locator(".tool-name").allInnerTexts()).toEqual(["deploy", "lookup"]);
  await link(page, /disk … is full/).click();
  await link(page, "deploy the site").waitFor();
  expect(await rows(page).count()).toBe(1);
  const list = page.url();

  await link(page, "deploy the site").click();
  await shows(page, "Failed because the result holds an error.");
  expect(await page.locator(".fields dd").allInnerTexts()).toEqual(["disk 3 is full", "step one\nstep two"]);
  expect(await page.locator(".captured", { hasText: "Arguments" }).innerText()).toContain("not captured");
  await link(page, /deploy the docs/).waitFor();
  expect(await link(page, "Jaeger").getAttribute("href")).toBe(`http://127.0.0.1:1/jaeger/trace/${id.slice(0, 32)}`);
  const panes = new URL((await link(page, "Grafana").getAttribute("href"))!).searchParams.get("panes")!;
  expect(JSON.parse(panes).trace.queries).toMatchObject([{ query: id.slice(0, 32), datasource: { uid: "spanwheel" } }]);

  await link(page, "Waterfall").click();
  await page.getByRole("main").getByRole("link", { name: "Trajectories" }).click();
  await page.waitForURL(list);
});

test("search and filters live in the URL, and a paused list stands still", async () => {
  await sendTurn("garden", "water the ferns", "pump", { ok: true });
  await sendTurn("garden", "water the roses", "pump", { ok: false });
  await sendTurn("garden", "water the test bed", "pump", { ok: false }, { "spanwheel.kind": "rollout" });
  await sendTurn("garden", "mow the lawn", "mower", { ok: false });
  const { page } = await open(`${service.url}/trajectories?agent=garden`);
  await link(page, "mow the lawn").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("water");
  await page.waitForURL(/q=water/);
  await page.getByLabel("Tool call outcome").selectOption("failed");
  await button(page, "Live").click();
  await page.waitForURL(/live=off/);
  await page.reload();
  const listed = () => page.locator(".row-link").allInnerTexts();
  await expect.poll(listed).toEqual(["water the roses"]);
  expect(await page.getByRole("searchbox").inputValue()).toBe("water");

  await sendTurn("garden", "water the beans", "pump", { ok: false });
  await page.waitForTimeout(2500);
  expect(await listed()).toEqual(["water the roses"]);
  await button(page, "Paused").click();
  await link(page, "water the beans").waitFor();
  await page.getByLabel("Kind of turn").selectOption("rollout");
  await expect.poll(listed).toEqual(["water the test bed"]);
});

test("a tool that is mostly unknown offers a rule, with a preview, and the counts follow", async () => {
  for (const state of ["sent", "sent", "bounced"]) await sendTurn("mail", "write", "send", { state });
  const { page } = await open(`${service.url}/tools?agent=mail&range=all`);
  await button(page, "Say what success is").click();
  await shows(page, "3 calls");
  await page.getByLabel("Rule", { exact: true }).selectOption("field");
  await page.getByLabel("Field").fill("state");
  await page.getByLabel("Equals").fill("sent");
  await page.getByLabel("With another value").selectOption("failed");
  const changes = async () =>
    (await page.locator(".preview .row").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim()).sort();
  await expect.poll(changes).toEqual(["unknown failed 1 call See one", "unknown ok 2 calls See one"]);
  expect((await service.get("/v1/rules")).items).toEqual([]);
  await button(page, "Add the rule").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await service.settled();
  await page.reload();
  await expect.poll(async () => (await page.locator("td.number").allInnerTexts()).slice(0, 3)).toEqual(["2", "1", "0"]);
  expect(await button(page, "Say what success is").count()).toBe(0);
});

test("recorded markup is shown as text, and the policy would stop it if it were not", async () => {
  const markup = '<img src="http://127.0.0.1:3/x" onerror="window.ran=1"><script>window.ran=1</script>';
  const id = await sendTurn(markup, markup, markup, { error: markup });
  const { page, faults } = await open(`${service.url}/`);
  const query = `range=all&agent=${encodeURIComponent(markup)}`;
  for (const path of [
    "/?",
    "/tools?",
    "/trajectories?",
    `/trajectories/${id}?view=waterfall&`,
    `/trajectories/${id}?view=raw&`,
    `/trajectories/${id}?`,
  ]) {
    await page.goto(service.url + path + query);
    await page.getByRole("main").locator(".card").getByText(markup).first().waitFor();
    expect(await page.locator("main img, main script").count()).toBe(0);
  }
  await page.locator(".evidence pre").getByText(markup).waitFor();
  expect(faults).toEqual([]);

  // A string, since a function would be compiled past the policy by the test's own tooling.
  const injected = await page.evaluate(
    `(() => { try { document.body.innerHTML = ${JSON.stringify(markup)} } catch (error) { return error.message } })()`,
  );
  expect(injected).toContain("TrustedHTML");
  expect(await page.evaluate("window.ran")).toBeUndefined();
  await expect.poll(() => faults.join()).toContain("TrustedHTML");
  faults.length = 0;
});

test("a long turn is read in pages with its sub-agents folded, and its one failure can be found", async () => {
  const { id, spans } = longTurn(2000, 250);
  await service.send(spans, { "service.name": "long" });
  const { page } = await open(`${service.url}/healthz`);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await page.goto(`${service.url}/trajectories/${id}`);
  const steps = page.locator(".step");
  await button(page, "Show more 200 of 2,002 steps").waitFor();
  expect(await steps.count()).toBe(200);
  expect(await page.locator(".facts").first().innerText()).toMatch(
    /Model calls\s+3\s+Tool calls\s+2,251 \(1 failed\)\s+Sub-agents\s+2/,
  );

  const researcher = button(page, /2 model calls, 251 tool calls \(1 failed\), 1 sub-agent · tokens: 23 in, 3 out/);
  await researcher.click();
  await button(page, "Show more 200 of 252 steps").click();
  await shows(page, "read_249");
  await button(page, /1 model call, 1 tool call/).click();
  await shows(page, "it broke");
  await researcher.click();
  expect(await steps.count()).toBe(200);
  await page.getByLabel("Order of steps").selectOption("newest");
  await expect.poll(() => steps.first().innerText()).toContain("step_1999");
  await link(page, "1 failed tool call").click();
  await shows(page, "1 of 2,256 steps match.");
  expect(await steps.innerText()).toMatch(/needle\s+in checker.*it broke/s);
  await page.getByLabel("Outcome of steps").selectOption("");

  await link(page, "Waterfall").click();
  await button(page, "Show more 1,000 of 2,256 steps").click();
  await shows(page, "2,000 steps over");
  const [tree, items] = [page.getByRole("tree"), page.getByRole("treeitem")];
  await tree.press("End");
  await page.getByRole("treeitem", { name: /step_1743/, selected: true }).waitFor();
  expect(await items.count()).toBeLessThan(100);
  await tree.press("ArrowLeft");
  await tree.press("ArrowLeft");
  await expect.poll(() => items.count()).toBe(1);
  await tree.press("ArrowRight");
  await page.getByRole("searchbox").fill("needle");
  await expect.poll(() => items.count()).toBe(2);
  await items.last().click();
  await shows(page, "Failed because the span's status says so.");
  await link(page, "Raw spans").click();
  await link(page, "The trace as OTLP/JSON").waitFor();
  expect(new Set(asked.filter((path) => /^\/v1\/tra(ces|jectories)\//.test(path)))).toEqual(
    new Set([`/v1/trajectories/${id}/steps`]),
  );
});

test("a short turn's sub-agents start open and can be folded, and a huge result is loaded on request", async () => {
  const { id, spans } = longTurn(1, 1);
  const dump = trace(id.slice(0, 32)).tool(20, 1, "dump", result("a line ".repeat(10_000)));
  await service.send([...spans, dump], { "service.name": "short" });
  const { page } = await open(`${service.url}/trajectories/${id}`);
  await shows(page, "it broke");
  await button(page, /2 model calls/).click();
  expect(await page.locator(".step b").allInnerTexts()).toEqual(["m", "researcher", "step_0", "dump"]);
  await button(page, /dump/).click();
  await button(page, "Load it whole").click();
  await button(page, "Show all 70,000 characters").waitFor();
});

test("the tools page leads on to the tools that its first page has no room for", async () => {
  const { agent, tool } = trace();
  const failing = Array.from({ length: 1000 }, (_, at) => tool(at + 3, 1, `tool_${at}`, {}, { status: ERROR }));
  await service.send([agent(1, null), tool(2, 1, "sound", result({ ok: true })), ...failing], {
    "service.name": "many",
  });
  await service.settled();
  const { page } = await open(`${service.url}/tools?agent=many&range=all`);
  await link(page, "Tools with fewer failures").click();
  await expect.poll(() => page.locator(".tool-name").allInnerTexts()).toEqual(["sound"]);
  expect(await link(page, "Tools with fewer failures").count()).toBe(0);
});

test("the waterfall of a running turn keeps its selection, and gets the turn's last spans", async () => {
  const { agent, tool, traceId } = trace();
  const send = (span: object) => service.send([span], { "service.name": "running" });
  for (const number of [2, 3]) await send(tool(number, 1, `step_${number}`));
  await service.settled();
  const [{ id }] = await service.trajectories(`trace_id=${traceId}`);
  const { page } = await open(`${service.url}/trajectories/${id}`);
  // Opened later, the waterfall polls after the turn does.
  await link(page, "Waterfall").click();
  await page.getByRole("treeitem", { name: /step_3/ }).click();

  await send(agent(1, null));
  await shows(page, "3 spans");
  expect(await page.getByRole("treeitem", { selected: true }).innerText()).toContain("step_3");
});

test("choosing an agent on a turn's page leads to its list, without the search within that turn", async () => {
  const id = await sendTurn("kitchen", "boil an egg", "stove", { ok: true });
  const { page } = await open(`${service.url}/trajectories/${id}?view=waterfall&q=stove&only=failed`);
  await page.getByLabel("Agent", { exact: true }).selectOption("kitchen");
  await page.waitForURL(`${service.url}/trajectories?agent=kitchen`);
});

test("chosen times go into the URL, unless they end before they start", async () => {
  const { page } = await open(`${service.url}/trajectories`, { timezoneId: "Asia/Tokyo" });
  await button(page, "Choose times").click();
  await page.getByLabel("From", { exact: true }).fill("2020-05-02T09:00");
  await page.getByLabel("To", { exact: true }).fill("2020-05-01T09:00");
  await button(page, "Apply").click();
  await shows(page, "The end must come after the start");
  await page.getByLabel("To", { exact: true }).clear();
  await button(page, "Apply").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(new URL(page.url()).searchParams.get("from")).toBe("2020-05-02T00:00:00.000Z");
});

test("a wrong address is explained", async () => {
  const { page } = await open(`${service.url}/trajectories/nothing`);
  await shows(page, "There is no such trajectory");
  await page.goto(`${service.url}/?from=yesterday`);
  await shows(page, /must be an ISO 8601 date/);
});

test("an error's example leads to its turn, and a tool with a few unknown calls offers a rule too", async () => {
  const id = await sendTurn("post", "ship the parcel", "ship", { error: "depot 12 is closed" });
  for (const answer of [{ ok: true }, { state: "queued?" }]) await sendTurn("post", "ship another", "ship", answer);
  const { page } = await open(`${service.url}/tools?agent=post&range=all`);
  await shows(page, "1 unknown call");
  await button(page, "Say what success is").waitFor();
  await page.locator(".error-example", { hasText: "depot 12 is closed" }).click();
  await page.waitForURL(new RegExp(id));
});

test("a running turn's page, and feedback that is being typed on it, outlast the arrival of its root", async () => {
  const { agent, span, tool, traceId } = trace();
  await service.send([tool(3, 2, "wait")]);
  const { page } = await open(`${service.url}/trajectories?trace_id=${traceId}&utm_source=chat`);
  await page.locator(".row-link").click();
  await button(page, "Give feedback").click();
  await page.getByLabel("Comment").fill("slow, but right");
  const said = { "gen_ai.agent.name": "patient", "gen_ai.input.messages": messages("user", "take your time") };
  await service.send([agent(1, null, said), span(2, 1, "step")]);
  await service.settled();
  await expect.poll(() => page.title()).toContain("take your time");
  await button(page, "Send").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.reload();
  await shows(page, "slow, but right");
});

test("every page says while stored turns are derived again", async () => {
  const idle = await startTestService({ background: false });
  onTestFinished(idle.close);
  await idle.send([trace().agent(1, null)]);
  await idle.store.rules.invalidate();
  const { page } = await open(`${idle.url}/trajectories`);
  await shows(page, "Judging stored turns again: 1 trace to go");
  await idle.settled();
  await page.getByText("Judging stored turns again").waitFor({ state: "detached" });
});
