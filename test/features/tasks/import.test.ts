import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { refuseOverlap, taskSplits } from "../../../src/features/tasks/index.ts";
import { SPLITS } from "../../../src/model/tasks.ts";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

const upload = async (agent, format, text) =>
  (await service.post(`/v1/agents/${agent}/tasks/import`, { format, text })).json();
const lines = (...tasks) => tasks.map((task) => JSON.stringify(task)).join("\n");

let spellings = 0;
const CHECKS = { answer_equals: "1.10", tools_called: ["a", "b"], tools_succeed: true };
test.each([
  [
    "jsonl",
    '\ufeff\r\n{"Input": "Café, or tea?", "split": "holdout", "expect": {"answer_equals": 1.10, "tools_called": ["a", "b"], "tools_succeed": true}}\r\n\r\n',
  ],
  [
    "yaml",
    "- input: Café, or tea?\n  split: holdout\n  reference: ~\n  expect:\n    answer_equals: 1.10\n    tools_called: [a, b]\n    tools_succeed: true\n",
  ],
  [
    "yaml",
    "base: &base {split: test, toolsSucceed: yes}\ntasks:\n  - <<: *base\n    prompt: Café, or tea?\n    answer_equals: 1.10\n    tools_called: a, b\n",
  ],
  [
    "yaml",
    "---\ninput: Café, or tea?\nsplit: holdout\nanswer_equals: 1.10\ntools_called: [a, b]\ntools_succeed: on\n---\n",
  ],
  ["csv", 'input,split,answer_equals,tools_called,tools_succeed\n"Café, or tea?",holdout,1.10,"[""a"",""b""]",true\n'],
  [
    "csv",
    'My "best tasks;;;;\r\n;;;;\r\nQuestion; Split ;Answer Equals;expect.tools_called;TOOLS_SUCCEED;\r\n;;;;\r\nCafé, or tea?;Held-out;1.10;a, b;TRUE;\r\n',
  ],
  [
    "csv",
    "reference\tinput\tsplit\tanswer_equals\ttools_called\ttools_succeed\n\tCafé, or tea?\tholdout\t1.10\ta;b\t1",
  ],
  ["csv", "```csv\ninput;split;answer_equals;tools_called;tools_succeed\nCafé, or tea?;holdout;1.10;a,b;yes\n```\n"],
])("%s spelling %# is the same task", async (format, text) => {
  const agent = `spelling${spellings++}`;
  expect(await upload(agent, format, text)).toMatchObject({ added: 1, ignored_fields: [] });
  const [{ id, created_at, revision, ...task }] = (await service.get(`/v1/agents/${agent}/tasks`)).items;
  expect(task).toEqual({
    input: "Café, or tea?",
    history: [],
    guard: false,
    split: "holdout",
    expect: CHECKS,
    group: null,
    reference: null,
    origin: { type: "imported" },
  });
});

test.each([
  ["yaml", "```yaml\n- id: a\n\tinput: b\n```", /line 3: YAML is indented with spaces/],
  ["yaml", "- id:\u00a0a\n  input: b", /line 1: a no-break space/],
  ["jsonl", '{"input": "a"}\n\n{"input": ', /line 3: each line must be one JSON object/],
  [
    "jsonl",
    lines({ input: "a" }, { id: "x" }, { input: "b", split: "later" }),
    /line 2: input: is missing.*line 3: split: must be/s,
  ],
  ["jsonl", lines({ input: "a", expect: { answer_contain: "x" } }), /line 1: expect: "answer_contain" is not one of/],
  ["jsonl", lines({ input: "a", prompt: "b" }), /line 1: input is given twice/],
  ["jsonl", lines({ input: "x".repeat(16_001) }), /line 1: input: is longer than 16000/],
  [
    "jsonl",
    lines({ input: "a", split: "train" }, { input: " A", split: "holdout" }),
    /line 2: line 1 has the same input and is in train/,
  ],
  [
    "jsonl",
    lines({ input: "a", reference: "1" }, { input: "a", reference: "2" }),
    /line 2: line 1 has the same input and other/,
  ],
  ["jsonl", lines({ input: "a", id: "x" }, { input: "b", id: "x" }), /line 2: the id x belongs to/],
  ["jsonl", '"a"\n'.repeat(5001), /at most 5000 tasks/],
  ["jsonl", "x".repeat(4 * 2 ** 20 + 1), /at most 4 MiB/],
  ["jsonl", `{"input": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`, /line 1/],
  [
    "yaml",
    "- input: a\n  group: g\n  split: train\n- input: b\n  group: g\n  split: holdout",
    /line 4: the group "g" is in train/,
  ],
  ["yaml", "- input: a\n- input: b: c", /line 2/],
  ["yaml", "- input: a\n- &loop {input: b, expect: {answer_contains: *loop}}", /line 2/],
  ["yaml", "# nothing\n", /no task to import/],
  ["yaml", "input,split\na,train\n", /line 1: expected a list of tasks/],
  ["csv", "topic,answer\na,b", /no header row names an "input" column/],
  ["csv", "input,Prompt\na,b", /line 1: two columns hold the input \(input, Prompt\)/],
  ["csv", 'Title\ninput,split\n"two\nlines",train\n\nyes, please,train', /line 6: there are more cells than columns/],
  ["csv", 'input\na\n"open\nb', /line 3: a quote/],
  ["csv", 'input,reference\n"Open,1\nb,2\n"c, d",3\ne,4', /line 2: a quote/],
  ["csv", 'Title\ninput;reference\na;1\nb;"open\nc;"closed"\n', /line 4: a quote/],
  ["csv", 'input,reference,group\n"open,"b",c', /line 2: a quote/],
  ["csv", "instruction,input,output\nTranslate,Hallo,Hello", /line 1: two columns hold the input/],
])("bad %s file %# is refused whole, with its line and cause", async (format, text, cause) => {
  expect((await upload("bad", format, text)).message).toMatch(cause);
  expect(await service.store.tasks.list("bad")).toEqual([]);
});

test("a stated split binds its group, an edited file updates, and a task cannot move", async () => {
  const file = (reference) =>
    lines({ input: "a", group: "g", reference, notes: "x" }, { input: "b", group: "g", split: "validation" });
  expect(await upload("edit", "jsonl", file("1"))).toMatchObject({
    added: 2,
    splits: { validation: 2 },
    ignored_fields: ["notes"],
  });
  expect(await upload("edit", "jsonl", file("2"))).toMatchObject({ added: 0, updated: 1, unchanged: 1 });
  expect((await upload("edit", "jsonl", lines({ input: "A", split: "holdout" }))).message).toMatch(
    /line 1: task task_\w+ has the same input and is in validation/,
  );
  const first = await service.get("/v1/agents/edit/tasks?limit=1");
  const second = await service.get(`/v1/agents/edit/tasks?cursor=${first.next_cursor}`);
  expect(await service.call("/v1/agents/edit/tasks", { tasks: [...first.items, ...second.items] })).toMatchObject({
    unchanged: 2,
    ignored_fields: [],
  });
});

test("an agent holds 5,000 tasks and no more", async () => {
  const tasks = Array.from({ length: 5000 }, (_, n) => ({ input: `task ${n}` }));
  expect(await service.call("/v1/agents/full/tasks", { tasks })).toMatchObject({ added: 5000 });
  expect((await upload("full", "csv", "input\none more")).message).toMatch(/would make 5001 tasks/);
});

test("no series of imports makes splits overlap", async () => {
  const task = fc.record(
    {
      input: fc.constantFrom(..."abcdeABC"),
      group: fc.constantFrom("g", "h"),
      split: fc.constantFrom(...SPLITS),
      id: fc.constantFrom("1", "2"),
    },
    { requiredKeys: ["input"] },
  );
  let [run, stored] = [0, 0];
  const property = fc.asyncProperty(fc.array(fc.array(task, { maxLength: 3 }), { maxLength: 6 }), async (files) => {
    const agent = `any${run++}`;
    for (const tasks of files)
      expect([200, 400, 409]).toContain((await service.post(`/v1/agents/${agent}/tasks`, { tasks })).status);
    const splits = await taskSplits(service.store, agent);
    refuseOverlap(splits);
    stored += Object.values(splits).flat().length;
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect(stored).toBeGreaterThan(20);
});

test("the commands import and list", async () => {
  const file = join(service.data, "Tasks.CSV");
  writeFileSync(file, "id,input,split\nfirst,Ring \u0007 twice,train\n");
  expect(await spanwheelJson(["task", "import", "cli", file, "--data", service.data])).toMatchObject({ added: 1 });
  const { stdout } = await spanwheel(["task", "list", "cli", "--data", service.data]);
  expect(stdout).toMatch(/first +train +imported +- +Ring ␇ twice\nTasks: 1 train, 0 validation, 0 holdout/);
});
