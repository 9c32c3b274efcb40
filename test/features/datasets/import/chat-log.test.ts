import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { BY_DEFAULT } from "../../../../src/model/content-policy.ts";
import { callsOf, fileWith, folderWith, importer, jsonLines } from "./support.ts";

const user = (content) => ({ role: "user", content });
const says = (content) => ({ role: "assistant", content });
const asks = (id, name) => ({ role: "assistant", tool_calls: [{ id, function: { name, arguments: '{"order":7}' } }] });
const replies = (tool_call_id, content) => ({ role: "tool", tool_call_id, content });

const REFUND = {
  id: "chat-1",
  user_id: "mia",
  task: 12,
  reward: 0.25,
  tools: [{ type: "function", function: { name: "refund" } }],
  messages: [
    { role: "system", content: "You handle refunds." },
    says("How can I help?"),
    user("Where is order 7?"),
    asks("c1", "find"),
    replies("c1", '{"id": 7}'),
    says("It was lost."),
    user("Refund it."),
    // Some servers number each answer's calls anew.
    asks("c1", "refund"),
    replies("c1", "Error: card expired"),
    says("That failed."),
    user("Bye"),
  ],
};

test("a conversation gives its turns, their failures and history, and its reward, once", async () => {
  const { run, turns, service } = await importer();
  const report = await run(fileWith(gzipSync(jsonLines([REFUND]))), { agent: "shop" });
  expect(report).toMatchObject({ read: [{ format: "chat", new_turns: 2 }], undated: 1, problems: [] });
  const [first, last] = await turns();
  const common = { agent: "shop", conversation_id: "chat-1", user_id: "mia", outcome: "ok", usage: null };
  expect(first).toMatchObject({ ...common, input: "Where is order 7?", output: "It was lost.", reward: null });
  expect(last).toMatchObject({ ...common, reward: 0.25, attributes: { "metadata.task": "12" }, tools: ["refund"] });
  expect(last.prompt_hash).toMatch(/^v1:/);
  expect([first, last].map(callsOf)).toEqual([["find ok"], ["refund failed"]]);
  // The overview shows the last week.
  expect(Date.now() - Date.parse(last.started_at)).toBeLessThan(3_600_000);
  const { items } = await service.get("/v1/findings");
  expect(items.map(({ title }) => title)).toContain("refund: card expired");

  await service.call("/v1/agents/shop/tasks/from-turn", { trajectory_id: last.id });
  const [task] = (await service.get("/v1/agents/shop/tasks")).items;
  const { history } = await service.get(`/v1/agents/shop/tasks/${task.id}`);
  expect(history.map(({ content }) => content)).toEqual([
    "How can I help?",
    "Where is order 7?",
    null,
    '{"id":7}',
    "It was lost.",
  ]);

  expect((await run(fileWith(JSON.stringify({ data: [REFUND] }, null, 2)))).read).toMatchObject([{ new_spans: 0 }]);
  const grown = { ...REFUND, reward: undefined, messages: [...REFUND.messages, says("Bye!")] };
  expect((await run(fileWith(jsonLines([grown])), { agent: "shop" })).read).toMatchObject([{ new_turns: 1 }]);
  expect((await turns()).map(({ started_at }) => started_at).slice(0, 2)).toEqual([first.started_at, last.started_at]);
});

test("Anthropic's blocks, times and usage are read, and --no-content keeps the outcomes", async () => {
  const result = (id, content, is_error?) => ({ type: "tool_result", tool_use_id: id, content, is_error });
  const usage = { input_tokens: 5, cache_read_input_tokens: 100, output_tokens: 9 };
  const uses = ["a", "b", "c"].map((id) => ({ type: "tool_use", id, name: `tool_${id}`, input: {} }));
  const file = fileWith(
    JSON.stringify({
      model: "claude-sonnet-4-5",
      system: [{ type: "text", text: "Be brief." }],
      messages: [
        { ...user("A private matter"), timestamp: "2026-03-01T10:00:00Z" },
        { ...says([{ type: "thinking", thinking: "Hm" }, ...uses]), usage, timestamp: "2026-03-01T10:00:02Z" },
        user([result("b", "No room", true), result("a", "Error: private"), { type: "text", text: "Go on" }]),
        { ...says("Sorry"), stop_reason: "end_turn", usage, timestamp: "2026-03-01T10:00:05Z" },
      ],
    }),
  );
  const { run, turns, service } = await importer();
  for (const content of [false, true]) {
    expect(await run(file, { content })).toMatchObject({ undated: 0, read: [{ new_turns: 1 }] });
    const [turn, ...others] = await turns();
    expect([others, callsOf(turn).sort()]).toEqual([[], ["tool_a failed", "tool_b failed", "tool_c unknown"]]);
    expect(turn).toMatchObject({ outcome: "ok", started_at: "2026-03-01T10:00:00.000Z", duration_ms: 5000 });
    expect(turn.usage).toMatchObject({ input_tokens: 210, cache_read_tokens: 200, output_tokens: 18 });
    expect(turn.cost_usd).toBeGreaterThan(0);
    const stored = await (await service.request(`/v1/traces/${turn.trace_id}`)).text();
    expect([stored.includes("tool_a"), stored.includes("private")]).toEqual([true, content]);
  }
});

test("rows that each hold a request and its response make one turn, and count each call once", async () => {
  const call = (messages, message, created) => ({
    request: { model: "gpt-4o", messages },
    response: {
      id: `r${created}`,
      created,
      choices: [{ message }],
      usage: { prompt_tokens: 10, completion_tokens: 2 },
    },
  });
  const [asked, asking, reply] = [user("Refund it."), asks("c9", "refund"), replies("c9", "Error: card expired")];
  const rows = [
    call([asked], asking, 1772359200),
    call([asked, asking, reply], says("No."), 1772359203),
    call([asked, asking, reply, says("No."), user("Why?")], says("Rules."), 1772359260),
  ];
  const { run, turns } = await importer();
  await run(fileWith(jsonLines(rows)));
  const all = await turns();
  expect(all.map((turn) => [turn.output, turn.usage.input_tokens, callsOf(turn)])).toEqual([
    ["No.", 20, ["refund failed"]],
    ["Rules.", 10, []],
  ]);
  expect(all[0].conversation_id).toBe(all[1].conversation_id);
});

test("messages may be bare lists, lines, cells, or items of the Responses API", async () => {
  const items = [
    user("items"),
    { type: "reasoning", summary: [] },
    { type: "function_call", call_id: "f", name: "find", arguments: "{}" },
    { type: "function_call_output", call_id: "f", output: "Error: gone" },
    says([{ type: "output_text", text: "Gone" }]),
  ];
  const old = [
    { role: "assistant", function_call: { name: "find" } },
    { role: "function", name: "find", content: "7" },
  ];
  const folder = folderWith({
    "list.json": JSON.stringify([user("list"), says("A")], null, 1),
    "lists.jsonl": jsonLines([items, [user("old"), ...old, says("B")]]),
    "lines.jsonl": jsonLines(
      [1, 2].flatMap((id) => [user("line"), says("C")].map((one) => ({ ...one, session_id: id }))),
    ),
    "pandas.csv": `,messages,reward\n0,"[{'role': 'user', 'content': 'cell'}, {'role': 'assistant', 'content': 'D', 'x': None}]",True\n`,
  });
  const { run, turns } = await importer();
  expect((await run(folder)).problems).toEqual([]);
  expect((await turns()).map((turn) => [turn.input, turn.output, turn.reward, ...callsOf(turn)].join()).sort()).toEqual(
    ["cell,D,1", "items,Gone,,find failed", "line,C,", "line,C,", "list,A,", "old,B,,find ok"],
  );
});

test("a bad row is named by its line and costs no other", async () => {
  const row = (text, more = {}) => JSON.stringify({ messages: [user(text), says("Yes")], ...more });
  const lines = [row("cut").slice(0, 30), row("a", { reward: "good" }), '{"note":1}', row("b", { reward: 7 })];
  const { run, turns } = await importer();
  const { problems, skipped } = await run(join(folderWith({ log: lines.join("\r\n") }), "log"));
  expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringContaining("1 not valid JSON"),
    "2 its reward is no number; the rest is kept",
    '3 not a conversation with a list of "messages"',
  ]);
  expect(skipped).toMatchObject([{ reason: expect.stringContaining("rewards outside 0 to 1") }]);
  expect((await turns()).map(({ input, reward }) => [input, reward]).sort()).toEqual([
    ["a", null],
    ["b", null],
  ]);
});

test("a log without times brings back nothing that a policy dropped or an operator erased", async () => {
  const { run, service } = await importer();
  await service.store.policies.set({ ...BY_DEFAULT, content: "drop" }, "ada");
  const file = fileWith(jsonLines([REFUND]));
  await run(file);
  expect((await service.trajectories()).map((turn) => [turn.input, ...callsOf(turn)])).toEqual([
    [null, "find ok"],
    [null, "refund failed"],
  ]);
  expect((await run(file)).read).toMatchObject([{ new_spans: 0 }]);
  await service.call("/v1/erasures", { type: "user", id: "mia" });
  expect((await run(file)).skipped).toMatchObject([{ reason: "spans of what was erased" }]);
  expect(await service.trajectories()).toEqual([]);
});
