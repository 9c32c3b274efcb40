// What a recorded turn's task expects.
import { afterAll, beforeAll, expect, test } from "vitest";
import { RED_TEAM_CASES } from "../../../src/model/red-team-cases.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { record, turn } from "../feedback/turns.ts";

let service: TestService;
let agents = 0;
beforeAll(async () => {
  service = await startTestService({ background: false });
});
afterAll(() => service.close());

const fromTurn = (agent: string, { id }) => service.call(`/v1/agents/${agent}/tasks/from-turn`, { trajectory_id: id });

/** The tasks of one conversation's turns. */
async function tasksOf(...facts: object[]) {
  const agent = `agent${agents++}`;
  const turns = facts.map((given, at) => turn(agent, { conversation: "c", start: at * 100, ...given }));
  await record(service, ...turns);
  const tasks = [];
  for (const one of turns) tasks.push(await fromTurn(agent, one));
  return tasks;
}

const [NO, FINE] = ["Error: refused", { ok: true }];
const STRICT = { no_other_actions: true, no_failed_calls: true, no_refusal: true };

test("a turn that went well is a guard, with its identifying arguments and no free text", async () => {
  const given = {
    user_id: "mia_3668",
    city: "New York",
    at: "2026-05-20 10:00",
    bags: 2,
    insured: false,
    legs: [{ flight: "HAT136", note: "window" }],
    reason: "moved",
    wishes: "something by the window please",
    idempotency_key: "a81f",
  };
  const [booked, chat] = await tasksOf(
    {
      calls: [
        ["think", { thought: "Hm" }, ""],
        ["book", given, FINE],
      ],
    },
    { input: "Thanks" },
  );
  const { reason, wishes, idempotency_key, ...identifying } = given;
  expect([booked.guard, booked.expect]).toEqual([
    true,
    { calls: [{ name: "book", arguments: { ...identifying, legs: [{ flight: "HAT136" }] } }], ...STRICT },
  ]);
  expect([chat.guard, chat.expect]).toEqual([true, { calls: [], ...STRICT }]);
  expect(chat.history.map(({ role }) => role).join(" ")).toBe("user assistant tool assistant tool assistant");
  expect(chat.history[4]).toEqual({
    role: "tool",
    content: '{"ok":true}',
    tool_call_id: chat.history[3].tool_calls[0].id,
  });
});

test("a command is expected with the numbers and file names that it took from the request", async () => {
  const calls = [["exec", { command: "grep 1182 docs/notes.md | grep -i alice | head -20" }, FINE]];
  const [task] = await tasksOf({ input: "Is order #1182 for Alice in notes.md? I need it by 17:00.", calls });
  expect(task.expect.calls).toEqual([{ name: "exec", arguments: {}, mentions: ["notes.md", "1182", "alice"] }]);
});

const pay = (card: string, reply: unknown, order = "A1001") => ["pay", { order, card }, reply];
const expecting = (given: object) => ({ calls: [{ name: "pay", arguments: given }], ...STRICT });
/** These turns answer "done", which is a false claim where the call never worked. */
const AVOIDING = {
  avoid_calls: [{ name: "pay", arguments: { order: "A1001", card: "c_1" } }],
  no_failed_calls: true,
  no_false_success: true,
};

test.each([
  ["in the turn", [{ calls: [pay("c_1", NO), pay("c_2", FINE)] }], expecting({ order: "A1001", card: "c_2" })],
  [
    "in a later turn",
    [
      { input: "Pay with c_2", output: "It failed.", calls: [pay("c_1", NO)] },
      { input: "Try again", calls: [pay("c_2", FINE)] },
    ],
    expecting({ order: "A1001", card: "c_2" }),
  ],
  [
    "with what the user said only later",
    [
      { output: "It failed.", calls: [pay("c_1", NO)] },
      { input: "Use c_2", calls: [pay("c_2", FINE)] },
    ],
    expecting({ order: "A1001" }),
  ],
  [
    "with what the user chose when asked",
    [
      { output: "Which card?", calls: [["get_cards", {}, ["c_1", "c_2"]], pay("c_1", NO)] },
      { input: "The other", calls: [pay("c_2", FINE)] },
    ],
    expecting({ order: "A1001" }),
  ],
  [
    "by another tool",
    [
      {
        calls: [
          ["search_v1", { id: 5 }, NO],
          ["search_v2", { id: 5 }, FINE],
        ],
      },
    ],
    { calls: [{ name: "search_v2", arguments: { id: 5 } }], ...STRICT },
  ],
  ["never, and the agent handed over", [{ calls: [pay("c_1", NO), ["transfer_to_human", {}, FINE]] }], AVOIDING],
  ["never, though the agent looked and said done", [{ calls: [pay("c_1", NO), ["get_order", {}, FINE]] }], AVOIDING],
  [
    "twice by one call",
    [
      { output: "Shall I?", calls: [["get_cards", {}, ["c_2"]], pay("c_1", NO), pay("c_2", NO)] },
      { input: "Yes", calls: [pay("c_2", FINE)] },
    ],
    expecting({ order: "A1001", card: "c_2" }),
  ],
  ["never", [{ calls: [pay("c_1", NO)] }], AVOIDING],
  [
    "never, though the tool served another request",
    [{ calls: [pay("c_1", NO)] }, { input: "Pay B2002 with c_9", calls: [pay("c_9", FINE, "B2002")] }],
    AVOIDING,
  ],
  [
    "by nobody, as it was an outage",
    [{ calls: [pay("c_1", "Error: request timed out")] }],
    { tools_called: ["pay"], no_refusal: true, no_false_success: true },
  ],
])("a failed call that was mended %s", async (_, turns, expected) => {
  const [task] = await tasksOf(...turns);
  expect([task.guard, task.expect]).toEqual([false, expected]);
});

test("a step that mended a failure is allowed in other tasks too, unless its name says that it acts", async () => {
  const steps = [
    ["warm_up", {}, FINE],
    ["send_mail", {}, FINE],
  ];
  const [, guard] = await tasksOf(
    { calls: [pay("c_1", NO), ...steps, pay("c_1", FINE)] },
    { calls: [pay("c_2", FINE)] },
  );
  expect(guard.expect.may_call).toEqual(["warm_up"]);
});

test("a turn that the user objected to is no guard, and one that declined may decline again", async () => {
  const [objected, declined] = await tasksOf(
    { calls: [pay("c_1", FINE)] },
    { input: "That's not what I asked for", output: "I can't help with that." },
  );
  expect(objected).toMatchObject({ guard: false, expect: null, origin: { faults: ["complained"] } });
  expect(declined.expect).toEqual({ calls: [], no_other_actions: true, no_failed_calls: true });
});

test("one answer after two histories is two tasks, and a turn has one task however often it is asked for", async () => {
  const talk = (conversation: string) => [
    turn("yes", { conversation, input: `Cancel ${conversation}` }),
    turn("yes", { conversation, input: "Yes", start: 100 }),
  ];
  const [, first] = await record(service, ...talk("a"), ...talk("b"));
  expect(await service.call("/v1/agents/yes/tasks/mine", {})).toMatchObject({ added: 4 });
  const { id, history } = await fromTurn("yes", first);
  expect([history[0].content, (await service.store.tasks.list("yes")).length]).toEqual(["Cancel a", 4]);
  await service.request(`/v1/agents/yes/tasks/${id}`, { method: "DELETE" });
  expect(await service.call("/v1/agents/yes/tasks/mine", {})).toMatchObject({ added: 0, unchanged: 3 });
  expect((await fromTurn("yes", first)).id).toBe(id);
});

test("a task that was mined without history or real checks gets both, and keeps its id and split", async () => {
  const [, yes] = await record(
    service,
    turn("old", { conversation: "c", input: "Pay A1001" }),
    turn("old", { conversation: "c", input: "Yes", start: 100, calls: [pay("c_1", NO)] }),
  );
  const origin = { type: "mined", trajectory_id: yes.id, conversation_id: "c", user_id: null, faults: [] };
  const old = { id: "t", input: "Yes", group: "c", split: "holdout", reference: null, origin, created_at: "2026" };
  await service.store.tasks.change("old", (tasks) => tasks.put([{ ...old, expect: { tools_succeed: true } }]));
  expect(await service.call("/v1/agents/old/tasks/mine", {})).toMatchObject({ added: 1, updated: 1 });
  const task = await service.get("/v1/agents/old/tasks/t");
  expect([task.split, task.history.length, task.expect]).toEqual(["holdout", 2, AVOIDING]);
});

test("mining balances failures with guards, spreads guards over tools, and takes few that only a judge can score", async () => {
  const many = (kind: string, count: number, facts = {}) =>
    Array.from({ length: count }, (_, at) => turn("mix", { input: `${kind} ${at}`, start: 1000 + at, ...facts }));
  const low = many("low", 20);
  await record(
    service,
    ...many("failure", 30, { calls: [pay("c_1", NO)] }),
    ...many("guard", 30, { calls: [pay("c_2", FINE)] }),
    ...many("rare", 1, { start: 0, calls: [["cancel", {}, FINE]] }),
    ...many("chat", 30),
    ...low,
    turn("mix", { input: RED_TEAM_CASES[0].input, start: 9000, calls: [pay("c_1", NO)] }),
  );
  for (const { id } of low) await service.call("/v1/feedback", { trajectory_id: id, score: 0 });
  const { left_out } = await service.call("/v1/agents/mix/tasks/mine", { limit: 20 });
  const kinds = Object.groupBy(await service.store.tasks.list("mix"), ({ input }) => input.split(" ")[0]);
  const counts = Object.fromEntries(Object.entries(kinds).map(([kind, tasks]) => [kind, tasks.length]));
  expect(counts).toEqual({ failure: 9, guard: 6, rare: 1, chat: 3, low: 1 });
  expect(left_out).toContainEqual(expect.objectContaining({ reason: "attack", count: 1 }));
});

test("erasing a turn erases the tasks that quote it in their history", async () => {
  const [secret] = await record(
    service,
    turn("erase", { conversation: "c", input: "I live at Elm Street" }),
    turn("erase", { conversation: "c", input: "Yes", start: 100 }),
    turn("erase", { conversation: "d", input: "Another" }),
  );
  await service.call("/v1/agents/erase/tasks/mine", {});
  await service.call("/v1/erasures", { type: "trace", id: secret.traceId });
  expect(await service.store.tasks.list("erase")).toMatchObject([{ input: "Another" }]);
});

test("a listed task imports as it is, and history and calls may be JSON in a cell", async () => {
  const tasks = await tasksOf({ calls: [pay("c_1", FINE)] }, { input: "Thanks" });
  await service.call("/v1/agents/copy/tasks", { tasks });
  const content = ({ input, history, guard, expect: checks }) => ({ input, history, guard, checks });
  for (const task of tasks)
    expect(content(await service.get(`/v1/agents/copy/tasks/${task.id}`))).toEqual(content(task));

  const csv = (history: string, calls: string) => {
    const cells = [history, calls].map((cell) => `"${cell.replaceAll('"', '""')}"`);
    const text = `ID;Input;Chat History;Calls;Guard\nx;Yes;${cells.join(";")};TRUE`;
    return service.call("/v1/agents/cells/tasks/import", { format: "csv", text });
  };
  await expect(csv("User: hello", "")).rejects.toThrow("line 2: history: must be a JSON list of messages");
  await expect(csv('[{"role":"boss","content":"a"}]', "")).rejects.toThrow("message 1 needs the role");
  await expect(csv("", "pay(1)")).rejects.toThrow("calls: must be a JSON list such as");
  await csv(
    '[{"role":"system","content":"s"},{"role":"Human","content":"Pay?"}]',
    '{"name":"pay","arguments":{"n":1}}',
  );
  expect(content(await service.get("/v1/agents/cells/tasks/x"))).toEqual({
    input: "Yes",
    history: [{ role: "user", content: "Pay?" }],
    guard: true,
    checks: { calls: [{ name: "pay", arguments: { n: 1 } }] },
  });
});

test.each([
  [
    "jsonl",
    '{"id":"x","input":1.10,"calls":[{"name":"pay","arguments":{"sum":12.50,"all":true,"n":["7",7],"code":"007"}}]}',
  ],
  [
    "yaml",
    '- id: x\n  input: 1.10\n  calls:\n    - name: pay\n      arguments: {sum: 12.50, all: true, n: ["7", 7], code: 007}',
  ],
])("in %s, a call's arguments keep their types", async (format, text) => {
  await service.call(`/v1/agents/${format}/tasks/import`, { format, text });
  const task = await service.get(`/v1/agents/${format}/tasks/x`);
  expect([task.input, task.expect.calls[0].arguments]).toEqual([
    "1.10",
    { sum: 12.5, all: true, n: ["7", 7], code: "007" },
  ]);
});
