import { afterAll, beforeAll, expect, test } from "vitest";
import { holdoutOf } from "../../../src/features/datasets/index.ts";
import { planHoldout } from "../../../src/features/loop/index.ts";
import { identityOf, taskSplits } from "../../../src/features/tasks/index.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { OK, trace } from "../../support/spans.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const CHECKS = { answer_contains: ["refunded"], tools_called: ["refund"] };
const REFUND = { id: "a/1", input: "Refund 1182", split: "holdout", reference: "Done", expect: CHECKS };
const add = (agent, ...tasks) => service.call(`/v1/agents/${agent}/tasks`, { tasks });
const list = async (agent) => (await service.get(`/v1/agents/${agent}/tasks`)).items;
async function edit(agent, change, id = REFUND.id) {
  const response = await service.request(`/v1/agents/${agent}/tasks/${encodeURIComponent(id)}`, {
    method: "PATCH",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(change),
  });
  return { status: response.status, ...(await response.json()) };
}

test("adding a task again sets what it states, and erases nothing", async () => {
  await add("again", REFUND);
  expect(await add("again", { input: "refund 1182" })).toMatchObject({ unchanged: 1 });
  expect(await add("again", { input: REFUND.input, reference: "Sent" })).toMatchObject({ updated: 1 });
  await add("again", { input: REFUND.input, tools_called: "pay", answer_contains: [] });
  expect(await list("again")).toMatchObject([{ reference: "Sent", expect: { ...CHECKS, tools_called: ["pay"] } }]);
});

test("an edit changes what it names, is audited, and is refused when stale", async () => {
  await add("edit", REFUND);
  const { revision } = await service.get("/v1/agents/edit/tasks/a%2F1");
  const edited = await edit("edit", { revision, input: "Refund 1183", expect: { tools_called: null } });
  expect(edited).toMatchObject({ id: "a/1", split: "holdout", input: "Refund 1183", reference: "Done" });
  expect(edited.expect).toEqual({ answer_contains: ["refunded"] });
  expect(await edit("edit", { revision, reference: "Stale" })).toMatchObject({ status: 409 });
  const cleared = await edit("edit", { revision: edited.revision, reference: null, expect: null });
  expect(cleared).toMatchObject({ input: "Refund 1183", reference: null, expect: null });
  expect((await service.store.audit.list({ agent: "edit", limit: 2 }))[1]).toMatchObject({
    action: "task.edit",
    details: { split: "holdout", fields: ["input", "expect"] },
  });
});

test("no edit brings a task into another split", async () => {
  await add("move", REFUND, { id: "t", input: "First", split: "train" }, { id: "gone", input: "Gone", split: "train" });
  await edit("move", { input: "Second" }, "t");
  await service.request("/v1/agents/move/tasks/gone", { method: "DELETE" });
  const before = await list("move");
  for (const change of [{ split: "train" }, { group: "g" }, { input: "first" }, { input: "Second" }, { input: "Gone" }])
    expect(await edit("move", change)).toMatchObject({ status: 409 });
  for (const change of [{ input: " " }, { expect: { tools: ["a"] } }, { expect: { tools_succeed: "maybe" } }])
    expect(await edit("move", change)).toMatchObject({ status: 400 });
  await expect(add("move", { input: "First", split: "holdout" })).rejects.toThrow("is in train");
  expect(await list("move")).toEqual(before);
});

test("a reworded holdout task keeps its count of uses, and its old words stay out of exports", async () => {
  await add("used", REFUND);
  expect(await edit("used", { input: "Please refund 1182" })).toMatchObject({ input: "Please refund 1182" });
  const { holdout } = await taskSplits(service.store, "used");
  expect(planHoldout(holdout, [{ cycle: "1", candidate: "c", tasks: [identityOf(REFUND)] }], 0.05).attempt).toBe(2);
  const { touches } = await holdoutOf(service.store, ["used"]);
  expect(touches({ input: REFUND.input, conversation_id: null })).toBe(true);
});

test("mining neither undoes an edit nor brings the old words back", async () => {
  const messages = JSON.stringify([{ role: "user", parts: [{ type: "text", content: "Wher is my order" }] }]);
  const values = { "spanwheel.agent": "mined", "gen_ai.input.messages": messages };
  await service.send([trace().agent(1, null, values, { status: OK })]);
  await service.settled();
  const mine = () => service.call("/v1/agents/mined/tasks/mine", {});
  await mine();
  const [{ id, origin }] = await list("mined");
  await edit("mined", { input: "Where is my order?", expect: CHECKS }, id);
  expect(await mine()).toMatchObject({ added: 0, unchanged: 1 });
  expect(await list("mined")).toMatchObject([{ input: "Where is my order?", expect: CHECKS, origin }]);
  await service.request(`/v1/agents/mined/tasks/${id}`, { method: "DELETE" });
  expect(await mine()).toMatchObject({ added: 0 });
});

test("the commands edit and show a task", async () => {
  await add("cli", REFUND);
  const task = ["cli", "a/1", "--data", service.data];
  const changes = ["--tools-called", "find, pay", "--answer-excludes", "no, sorry", "--clear", "reference"];
  expect(await spanwheelJson(["task", "edit", ...task, ...changes])).toMatchObject({
    reference: null,
    expect: { ...CHECKS, tools_called: ["find", "pay"], answer_excludes: ["no, sorry"] },
  });
  expect((await spanwheel(["task", "show", ...task])).stdout).toMatch(/tools_called +\["find","pay"\].*Refund 1182/s);
});
