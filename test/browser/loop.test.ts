import { expect, test } from "vitest";
import { chatEndpoint } from "../features/loop/replay/shop.ts";
import { tasksOf } from "../features/loop/support.ts";
import { messages, OK, trace } from "../support/spans.ts";
import { CURE, deskModel, FAULT, GREETING, PROMPT, recordTurn } from "./desk.ts";
import {
  accessibilityFindings,
  button,
  confirm,
  link,
  phoneFindings,
  rows,
  serviceWithOperator,
  shows,
} from "./support.ts";

const { service, op, signedInAt } = await serviceWithOperator();
const modelUrl = await deskModel();

const setLoop = (agent: string, settings: object) =>
  op.request(`/v1/agents/${agent}/loop-settings`, {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(settings),
  });

test("feedback sets a turn's reward, a correction reaches its task, and withdrawing it clears the reward", async () => {
  const { agent, traceId } = trace();
  const said = {
    "gen_ai.input.messages": messages("user", "capital of Peru?"),
    "gen_ai.output.messages": messages("assistant", "Quito"),
  };
  await service.send([agent(1, null, said, { status: OK })], { "service.name": "atlas" });
  const page = await signedInAt(`/trajectories/${traceId}-0000000000000001?agent=atlas`);
  await shows(page, "No reward yet");
  await button(page, "Give feedback").click();
  await button(page, "Send").click();
  await shows(page, "Give a score, a comment or a correction");
  await page.getByLabel("Correction").fill("<b>Lima</b>");
  await button(page, "Send").click();
  await page.getByRole("heading", { name: "Reward 0.00 from a user" }).waitFor();

  await link(page, "Tasks").click();
  await button(page, "Mine recorded turns").click();
  await button(page, "Mine").click();
  await shows(page, "1 added, 0 updated");
  await button(page, "Done").click();
  await button(page, /^capital of Peru/).click();
  await shows(page, "<b>Lima</b>");
  await link(page, "A recorded turn").click();
  await confirm(page, "Withdraw");
  await shows(page, "No reward yet");
});

test("tasks are written, imported from a spreadsheet's file, and removed; a bad file names its fault", async () => {
  const page = await signedInAt("/tasks?agent=importer");
  await button(page, "Write a task").click();
  await page.getByLabel("Request", { exact: true }).fill("by hand");
  await page.getByLabel("The answer mentions").fill("one\ntwo");
  await button(page, "Add it").click();
  await button(page, "Done").click();
  await shows(page, "mentions “one”, “two”");

  await button(page, "Import a file").click();
  async function upload(name: string, buffer: Buffer) {
    await page.getByLabel("File", { exact: true }).setInputFiles({ name, buffer, mimeType: "text/plain" });
    await button(page, "Import").click();
  }
  await upload("tasks.xlsx", Buffer.from("PK"));
  await shows(page, "must end in one of .jsonl");
  await upload("tasks.csv", Buffer.from("input,split\nfine,train\nodd,nowhere"));
  await shows(page, /line 3.*must be train, validation or holdout/);
  await upload("TASKS.CSV", Buffer.from("Request;Split;Colour\r\ncafé;Test;red\r\n", "latin1"));
  await shows(page, "were not used: Colour");
  await button(page, "Done").click();

  await link(page, /^Holdout/).click();
  await button(page, /^café/).click();
  await confirm(page, "Remove");
  await expect
    .poll(async () => (await op.get("/v1/agents/importer/tasks")).items.map(({ input }) => input))
    .toEqual(["by hand"]);
});

test("a task is edited in place, and an edit that a colleague's has made stale is refused", async () => {
  const add = (task) => op.call("/v1/agents/..%20/tasks", { tasks: [{ id: "..", input: "Refund it", ...task }] });
  await add({ answer_contains: ["two\nlines"], tools_called: ["refund"] });
  const page = await signedInAt("/tasks?agent=..");
  await button(page, /^Refund it/).click();
  await button(page, "Edit").click();
  await page.getByLabel("Request", { exact: true }).fill("Refund order 7");
  await add({ reference: "Theirs" });
  await shows(page, "Theirs");
  await button(page, "Save").click();
  await shows(page, "has changed since it was read");
  expect(await accessibilityFindings(page, "dialog")).toEqual([]);
  await button(page, "Cancel").click();

  await button(page, "Edit").click();
  await page.getByLabel("Request", { exact: true }).fill("Refund order 7");
  await page.getByLabel("Tools that it calls").fill("");
  await button(page, "Save").click();
  await button(page, /^Refund order 7/).waitFor();
  const { reference, expect: checks } = await op.get("/v1/agents/..%20/tasks/..%20");
  expect([reference, checks]).toEqual(["Theirs", { answer_contains: ["two\nlines"] }]);
});

test("loop settings are saved as typed, and half a row or half an endpoint is refused", async () => {
  const replay = {
    agent_model: { name: "own", base_url: modelUrl, temperature: 0, max_tokens: 300 },
    use_workers: true,
    model_origins: [service.url, modelUrl],
  };
  await setLoop("tuned", replay);
  const page = await signedInAt("/settings/loop?agent=tuned");
  await page.getByLabel("Judge", { exact: true }).fill("strict");
  await button(page, "Save").click();
  await shows(page, "Give both the judge's name and its base URL");
  await page.getByLabel("Judge's base URL").fill(`${service.url}/model`);
  await button(page, "Add a price").click();
  await page.getByLabel("Priced model").fill("strict");
  await page.getByLabel("Input price").fill("0.25");
  await button(page, "Save").click();
  await shows(page, "Fill in or clear each row");
  await page.getByLabel("Output price").fill("0");
  await page.getByLabel("Most cost").fill("1.5");
  await page.getByRole("checkbox", { name: /^Red team/ }).check();
  await button(page, "Save").click();
  await shows(page, "Saved.");
  expect(await op.get("/v1/agents/tuned/loop-settings")).toMatchObject({
    ...replay,
    model: null,
    judge: { name: "strict", base_url: `${service.url}/model` },
    prices: { strict: { input: 0.25, output: 0 } },
    max_cost: 1.5,
    max_calls: null,
    required_gates: ["held_out", "regression", "tool_outcomes", "red_team"],
  });
});

test("a candidate is measured from its page; one that regressed shows why and cannot be approved", async () => {
  const tasks = Array.from({ length: 20 }, (_, n) => ({ input: `say ${n}`, answer_equals: "yes", split: "holdout" }));
  await op.call("/v1/agents/echo/tasks", { tasks });
  const { id } = await op.propose("echo", { prompt: { text: "Refuse." } });
  const page = await signedInAt(`/releases/${id}?agent=echo`);
  await button(page, "Measure it").click();
  await shows(page, "runs with the agent's real tools");
  await button(page, "Start").click();
  await shows(page, "Waiting for the first run");
  expect(await accessibilityFindings(page)).toEqual([]);

  const markup = "<img src=x> no";
  let ending = null;
  while (!ending) {
    const { rollout } = await op.call("/v1/agents/echo/rollouts/claim", { wait_ms: 100 });
    const output = rollout?.prompt && rollout.task.input !== "say 7" ? markup : "yes";
    if (rollout) await op.call(`/v1/rollouts/${rollout.id}/report`, { lease: rollout.lease, output });
    else ({ ending } = (await op.get("/v1/agents/echo/cycles")).items[0]);
  }
  await expect.poll(() => page.locator(".arm .as-typed").allInnerTexts()).toEqual(["yes", markup]);
  await page.getByLabel("The candidate's result").selectOption({ label: "Tied (1)" });
  await button(page, "say 7 1.00 → 1.00 tied").waitFor();

  await link(page, "Review the release").click();
  await shows(page, "cannot be approved");
  expect(await rows(page).first().innerText()).toMatch(/Held out\s+required\s+fail\s+-95.0 points over 20 tasks/);
  expect(await rows(page).nth(2).innerText()).toMatch(/Tool outcomes\s+required\s+not evaluated/);
  expect(await button(page, "Approve").count()).toBe(0);

  await op.propose("echo", { prompt: { text: "Agree." } });
  await link(page, "Cycles").click();
  await button(page, "Start a cycle").click();
  await shows(page, "A search needs the agent's model");
  await page.getByLabel("What it does").waitFor();
  await button(page, "Start").click();
  await confirm(page, "Stop it");
  await shows(page, /Cancelled by .*ada/);
});

test("a turn is replayed with an edited prompt and saved as a candidate; its task is edited and loses nothing", async () => {
  const id = await recordTurn(service, 1000);
  await service.settled();
  const page = await signedInAt(`/trajectories/${id}/try`);
  await link(page, "loop settings").click();
  await page.getByLabel("Agent model", { exact: true }).fill("own");
  await page.getByLabel("Agent model's base URL").fill(modelUrl);
  await button(page, "Save").click();
  await shows(page, "Saved.");
  await page.goBack();

  await page.getByLabel("Prompt", { exact: true }).selectOption("replace");
  expect(await page.getByLabel("The whole prompt").inputValue()).toBe(PROMPT);
  await page.getByLabel("The whole prompt").fill(PROMPT.replace(FAULT, CURE));
  await page.getByLabel("Model", { exact: true }).fill("eager");
  await page.keyboard.press("Enter");
  const side = (name: string) => page.getByRole("region", { name }).innerText();
  expect(await side("Replayed")).toMatch(/1\.00.*"1000".*no recording.*"9999".*<i>That is.*Every check held/s);
  expect(await side("Recorded")).toMatch(/0\.\d\d.*"#1000".*no such order.*Sent\..*failed: no such order/s);
  await button(page, "Show 17 unchanged lines").waitFor();
  expect([...(await accessibilityFindings(page, "main")), ...(await phoneFindings(page))]).toEqual([]);
  await button(page, "Save as candidate").click();
  await link(page, "Open the candidate").waitFor();
  expect(await page.locator(":focus").innerText()).toBe("Open the candidate");
  const [saved] = (await op.get("/v1/agents/desk/releases")).items;
  expect(await link(page, "Open the candidate").getAttribute("href")).toBe(`/releases/${saved.id}`);
  expect(saved).toMatchObject({
    status: "candidate",
    prompt: { mode: "replace", text: PROMPT.replace(FAULT, CURE) },
    model: { name: "eager", base_url: modelUrl },
  });

  await link(page, "The turn").click();
  await button(page, "Make a task").click();
  await shows(page, "Calls get_order order: 1000");
  await button(page, "Show 1 earlier message").click();
  await shows(page, GREETING);
  const [before] = (await op.get("/v1/agents/desk/tasks")).items;
  await button(page, "Edit").click();
  await page.getByRole("group", { name: "Message 3" }).getByLabel("Agent").fill("Good day.");
  await page.getByRole("checkbox", { name: /^Guard/ }).check();
  await page.getByLabel("Arguments").fill("order 1000");
  await button(page, "Save").click();
  await shows(page, "Must be a JSON object");
  await button(page, "Remove call 1").click();
  await page.getByLabel("It must not call any tool").check();
  await button(page, "Save").click();
  await shows(page, "Calls no tool");
  const after = await op.get(`/v1/agents/desk/tasks/${before.id}`);
  expect(after.history).toEqual(before.history.with(-1, { role: "assistant", content: "Good day." }));
  expect([after.guard, after.expect]).toEqual([true, { ...before.expect, calls: [] }]);
  await op.request(`/v1/agents/desk/tasks/${before.id}`, { method: "DELETE" });
});

test("a cycle is replayed without a worker, and says what its edit of the prompt made better and worse", async () => {
  const orders = Array.from({ length: 16 }, (_, n) => 2000 + n);
  // The last order has no recording.
  await Promise.all(orders.slice(0, -1).map((order) => recordTurn(service, order)));
  await service.settled();
  const history = [{ role: "user", content: GREETING }];
  const tasks = orders.map((order, n) => ({
    input: `Has #${order} left?`,
    calls: [{ name: "get_order", arguments: { order: `${order}` } }],
    split: ["train", "validation"][Math.floor(n / 3)] ?? "holdout",
  }));
  const hours = { input: "When do you open?", history, guard: true, answer_contains: ["nine"], split: "holdout" };
  await op.call("/v1/agents/desk/tasks", { tasks: [...tasks, hours] });
  await setLoop("desk", { agent_model: { name: "own", base_url: modelUrl } });

  const page = await signedInAt("/cycles?agent=desk");
  await button(page, "Start a cycle").click();
  await shows(page, /Replay on own will make about \d+ model calls/);
  expect(await page.locator("body").innerText()).not.toMatch(/worker|reflecting/);
  await button(page, "Start").click();
  const summary = /10 tasks got better, 1 got worse \(1 that had gone well.*2 of 20 tool calls had no recording/;
  await shows(page, summary);
  const worse = page.getByRole("list", { name: "Got worse" });
  await worse.getByRole("button", { name: /^When do you open/ }).click();
  expect(await worse.innerText()).toMatch(/<b>Ada<\/b>.*Baseline.*We open at nine.*Candidate.*Which order/s);
  await button(page, /^1 Look an order up/).click();
  const generations = page.getByRole("list", { name: "Generations" });
  expect(await generations.locator("del, ins").allInnerTexts()).toEqual([FAULT, CURE]);

  await link(page, "Review the release").click();
  await page.getByRole("definition").getByText(summary).waitFor();
  expect(await page.getByText("House rule 0.").count()).toBe(0);
  await button(page, "Show 17 unchanged lines").click();
  await shows(page, "House rule 0.");
});

test("a tournament for a cheaper model shows standings and a plot, and approval states the margin", async () => {
  // A model is right on as many tasks in ten as its name says.
  const { endpoint } = await chatEndpoint(({ model, messages }) => ({
    content: Number(messages.at(-1).content.at(-1)) < Number(model.at(-1)) ? "right" : "wrong",
  }));
  const costs = { "own-8": 30, "large-9": 20, "small-8": 6, "tiny-2": 1, "spare-8": 9 };
  const prices = Object.fromEntries(Object.entries(costs).map(([name, input]) => [name, { input, output: input }]));
  await setLoop("thrift", {
    agent_model: { ...endpoint, name: "own-8" },
    prices,
    no_worse_margin: 0.25,
    concurrency: 16,
  });
  const tasks = [...tasksOf("v", 10, { split: "validation" }), ...tasksOf("h", 20, { split: "holdout" })];
  await op.call("/v1/agents/thrift/tasks", { tasks });
  for (const name of Object.keys(costs).slice(1))
    await op.propose("thrift", { model: { ...endpoint, name }, note: `<i>Try</i> ${name}` });

  const page = await signedInAt("/cycles?agent=thrift");
  await button(page, "Start a cycle").click();
  await page.getByLabel("What it does").selectOption("tournament");
  await page.getByRole("checkbox", { name: /spare-8/ }).uncheck();
  await page.getByLabel("To pass, it must be").selectOption("cheaper");
  await shows(page, /show that a candidate is no worse, within 25 points/);
  await button(page, "Start").click();
  await link(page, "Review the release").waitFor();
  expect(await page.getByRole("table", { name: "Standings" }).locator("tbody tr").allInnerTexts()).toEqual(
    [/large-9.*\+\d+/s, /The baseline/, /<i>Try<\/i> small-8 winner/, /tiny-2.*Out: /s].map((row) =>
      expect.stringMatching(row),
    ),
  );
  await page
    .getByRole("img", { name: /^Rating against/ })
    .getByText(/3\swinner/)
    .waitFor();
  expect([...(await accessibilityFindings(page)), ...(await phoneFindings(page))]).toEqual([]);

  await link(page, "Review the release").click();
  await page.getByRole("heading", { name: "Evidence" }).waitFor();
  await shows(page, "no worse (within 25 points), and cheaper");
  await button(page, "Approve").click();
  await page
    .getByRole("dialog")
    .getByText(/not shown to be better.*up to 25 points lower/)
    .waitFor();
});
