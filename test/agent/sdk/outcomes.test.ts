import { execFile, execFileSync, spawnSync } from "node:child_process";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { spansIn } from "../../support/spans.ts";
import { serviceForTests, throwing } from "./support.ts";

const harness = serviceForTests();
const EXIT_3 = ["-c", "exit 3"];
const STATUS_CODES = { unknown: 0, ok: 1, failed: 2 };
const quietly = (run) => Promise.try(run).catch(() => {});
const stating = (outcome, then, details?) => (step) => {
  step.outcome(outcome, details);
  return then();
};

const TOOLS = [
  ["plain", () => "Booked private without an error", "unknown", "none", null],
  ["refuses", () => "Error: private is sold out", "failed", "error_text", null],
  ["traceback", async () => "Traceback (most recent call last):\nKeyError: 'private'", "failed", "error_text", null],
  ["mcp_text", () => ({ content: [{ type: "text", text: "Error: private" }] }), "failed", "error_text", null],
  ["view_file", () => "Error: private\nis line one", "unknown", "none", null],
  ["stated_ok_text", stating("ok", () => "Error: private"), "ok", "stated", null],
  ["get_payment", () => ({ id: "private", status: "failed", amount: 20 }), "unknown", "none", null],
  ["charge", () => ({ id: "private", status: "failed", amount: 20 }), "failed", "result_status", null],
  ["exit_0", () => ({ exitCode: 0 }), "ok", "exit_code", 0],
  ["exit_3", async () => ({ exitCode: 3 }), "failed", "exit_code", 3],
  ["json_text", () => '{"error":"private"}', "failed", "error_field", null],
  ["read_file", () => '{"error":"private"}', "unknown", "none", null],
  ["mcp", () => ({ content: [], isError: true }), "failed", "error_flag", null],
  ["response", () => new Response("private", { status: 404 }), "failed", "http_status", null],
  ["stream", () => Readable.from([]), "unknown", "still_running", null],
  ["returns_error", () => new Error("private"), "failed", "error_flag", null],
  ["throws", throwing(new TypeError("private")), "failed", "error_type", null],
  ["throws_nothing", throwing(undefined), "failed", "error_type", null],
  ["spawn_sync", () => spawnSync("sh", EXIT_3), "failed", "exit_code", 3],
  ["spawn_sync_ok", () => spawnSync("true"), "ok", "exit_code", 0],
  ["spawn_missing", () => spawnSync("/no/such/program"), "failed", "error_field", null],
  ["spawn_timeout", () => spawnSync("sleep", ["5"], { timeout: 10 }), "failed", "timed_out", null],
  ["exec_sync", () => execFileSync("sh", EXIT_3), "failed", "exit_code", 3],
  ["exec", () => promisify(execFile)("sh", EXIT_3), "failed", "exit_code", 3],
  ["aborted", () => sleep(5000, 0, { signal: AbortSignal.abort() }), "unknown", "aborted", null],
  ["timeout", () => sleep(5000, 0, { signal: AbortSignal.timeout(1) }), "failed", "timed_out", null],
  ["stated_ok", stating("ok", () => ({ exitCode: 1 })), "ok", "stated", 1],
  ["stated_failed", stating("failed", () => ({ ok: true }), { error: "private", exitCode: 9 }), "failed", "stated", 9],
  ["stated_unknown", stating("unknown", () => ({ ok: true })), "unknown", "stated", null],
  ["stated_ok_then_throws", stating("ok", throwing(new Error("private"))), "failed", "error_type", null],
] as const;

describe.each([true, false])("with content %s", (content) => {
  test("a tool is judged by its result, its error or a statement, and the span's status agrees", async () => {
    const { turn, tool, turns, warnings } = harness.start({ content });
    await turn({ input: "private" }, async () => {
      for (const [name, run] of TOOLS) await quietly(() => tool({ name, arguments: { note: "private" } }, run));
    });
    const [recorded] = await turns();
    expect(recorded.tool_calls.map((call) => [call.name, call.outcome, call.evidence, call.exit_code])).toEqual(
      TOOLS.map(([name, , ...expected]) => [name, ...expected]),
    );
    const stored = await harness.service.get(`/v1/traces/${recorded.trace_id}`);
    for (const { attributes, status } of spansIn(stored)) {
      const stated = attributes.find(({ key }) => key === "spanwheel.outcome").value.stringValue;
      expect(status?.code ?? 0).toBe(STATUS_CODES[stated]);
    }
    expect(JSON.stringify(stored).includes("private")).toBe(content);
    expect(warnings).toEqual([]);
  });
});

test.each([
  ["text", () => "done", "ok", "answer", "done"],
  ["text about an error", () => "Error: means a typo", "ok", "answer", "Error: means a typo"],
  ["data", () => ({ total: 3 }), "ok", "answer", '{"total":3}'],
  ["answer()", (turn) => turn.answer("streamed"), "ok", "answer", "streamed"],
  ["nothing", () => {}, "unknown", "none", null],
  ["an unread stream", () => new ReadableStream(), "unknown", "still_running", null],
  ["an error result", () => ({ error: "no budget" }), "failed", "error_field", null],
  ["a throw", throwing(new Error("boom")), "failed", "run_error", null],
  ["a statement", stating("failed", () => "I gave up"), "failed", "stated", "I gave up"],
])("a turn that ends with %s", async (_name, run, outcome, evidence, output) => {
  const { turn, turns } = harness.start({ content: true });
  await quietly(() => turn({}, run));
  expect(await turns()).toMatchObject([{ outcome, evidence, output }]);
});

class ParentCommand extends Error {}

test.each([
  ["pause for a person", Object.assign(new Error("approve?"), { name: "GraphInterrupt" }), "unknown", "paused"],
  ["hand-off", new ParentCommand("to billing"), "ok", "handed_off"],
])("a %s reaches the caller, and fails neither its tool nor its turn", async (_name, thrown, outcome, evidence) => {
  const { turn, tool, turns } = harness.start({ content: true });
  await expect(turn({}, async () => tool({ name: "refund" }, throwing(thrown)))).rejects.toBe(thrown);
  expect(await turns()).toMatchObject([
    { outcome: "unknown", evidence, error: null, tool_calls: [{ outcome, evidence, error: null }] },
  ]);
});

test("an apology after a failed model call is no answer, but an answer after a retry is", async () => {
  const { turn, model, turns } = harness.start();
  const limited = throwing(Object.assign(new Error("slow down"), { status: 429 }));
  for (const retries of [false, true]) {
    await turn({}, async () => {
      await quietly(() => model({ model: "m" }, limited));
      return retries ? model({ model: "m" }, () => "done") : "Sorry, try again.";
    });
  }
  expect(await turns()).toMatchObject([
    { outcome: "failed", evidence: "model_error", model_calls: [{ outcome: "failed", error: "HTTP 429" }] },
    { outcome: "ok", model_calls: [{ outcome: "failed" }, { outcome: "ok" }] },
  ]);
});

test.each([
  [
    "Chat Completions",
    () => ({ choices: [{ message: { content: "hi" } }], usage: { prompt_tokens: 30, completion_tokens: 4 } }),
  ],
  [
    "Responses",
    () => ({
      error: null,
      output: [{ type: "message", content: [{ type: "output_text", text: "hi" }] }],
      usage: { input_tokens: 30, output_tokens: 4, input_tokens_details: { cached_tokens: 20 } },
    }),
  ],
  [
    "Messages",
    () => ({
      content: [{ type: "text", text: "hi" }],
      usage: { input_tokens: 5, cache_read_input_tokens: 20, cache_creation_input_tokens: 5, output_tokens: 4 },
    }),
  ],
  [
    "reply()",
    (call) => {
      call.reply({ inputTokens: 30 });
      call.reply({ inputTokens: undefined, outputTokens: 4 });
      return "hi";
    },
  ],
])("a model's text and tokens are read from %s", async (_name, run) => {
  const { turn, model, turns } = harness.start({ content: true });
  turn({}, () => void model({ model: "m", provider: "p" }, run));
  expect((await turns())[0].model_calls).toMatchObject([
    { provider: "p", model: "m", outcome: "ok", output: "hi", usage: { input_tokens: 30, output_tokens: 4 } },
  ]);
});

test.each([
  [
    { prompt_tokens: 30, completion_tokens: 4, completion_tokens_details: { reasoning_tokens: 3 } },
    { reasoning_tokens: 3 },
  ],
  [{ input_tokens: 30, output_tokens: 4, output_tokens_details: { reasoning_tokens: 3 } }, { reasoning_tokens: 3 }],
  [
    { input_tokens: 4, cache_read_input_tokens: 20, cache_creation_input_tokens: 6, output_tokens: 4 },
    { cache_read_tokens: 20, cache_write_tokens: 6 },
  ],
  [
    { prompt_tokens: 30, cache_read_input_tokens: 20, cache_creation_input_tokens: 6, completion_tokens: 4 },
    { cache_read_tokens: 20, cache_write_tokens: 6 },
  ],
])("the cached and reasoning parts of %j are counted once", async (usage, parts) => {
  const { turn, model, turns } = harness.start();
  turn({}, () => void model({ model: "m" }, () => ({ usage })));
  expect((await turns())[0].usage).toMatchObject({ input_tokens: 30, output_tokens: 4, ...parts });
});

test.each([
  [{ choices: [{ message: { content: "Half an" }, finish_reason: "length" }] }, "token_limit"],
  [{ content: [{ type: "text", text: "Half an" }], stop_reason: "max_tokens" }, "token_limit"],
  [{ output: [], status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }, "token_limit"],
  [{ output: [], status: "incomplete", incomplete_details: { reason: "content_filter" } }, "content_filter"],
])("the unfinished reply %j fails its call and its turn", async (reply, evidence) => {
  const { turn, model, turns } = harness.start();
  turn({}, () => model({ model: "m" }, () => reply) && "Half an");
  expect(await turns()).toMatchObject([
    { outcome: "failed", evidence, model_calls: [{ outcome: "failed", evidence }] },
  ]);
});

test("a model call that returns an error body failed, and one that returns something else is unknown", async () => {
  const { turn, model, turns } = harness.start();
  turn({}, () =>
    [{ error: { message: "overloaded" } }, { candidates: [] }].map((body) => model({ model: "m" }, () => body)),
  );
  expect((await turns())[0].model_calls).toMatchObject([{ outcome: "failed" }, { outcome: "unknown", usage: null }]);
});

test("a model's reply is not judged as a tool's result is", async () => {
  const { turn, model, turns } = harness.start();
  const replies = [
    "Error: means a typo",
    { content: [{ type: "text", text: "Error: means a typo" }] },
    { id: "resp_1", status: "failed", error: { message: "overloaded" }, model: "m", output: [], object: "response" },
  ];
  turn({}, () => replies.map((reply) => model({ model: "m" }, () => reply)));
  expect((await turns())[0].model_calls.map(({ outcome }) => outcome)).toEqual(["ok", "ok", "failed"]);
});
