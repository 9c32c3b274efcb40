import { appendFileSync, cpSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fixture, folderWith, importer, jsonLines, openClawHome, readJsonLines } from "./support.ts";

const task = jsonLines([{ kind: "task", text: "Go" }]);

async function turnFrom(files: Record<string, string>, options = {}) {
  const { run, turns } = await importer();
  const { problems } = await run(folderWith(files), options);
  return { ...(await turns())[0], problems };
}

// Written by the agent-flywheel 0.3.0 Python package.
test("reads a capture", async () => {
  const { run, turns } = await importer();
  expect((await run(fixture("flywheel"), { agent: "support" })).problems).toEqual([]);
  const stored = await turns();
  expect(stored).toHaveLength(2);
  expect(stored.find(({ run_id }) => run_id === "turn-1")).toMatchObject({
    agent: "support",
    conversation_id: "customer-7",
    task_id: "case-41",
    input: "Refund order 1042 for Zoë",
    output: "I could not refund it.",
    outcome: "ok",
    usage: null,
    tool_calls: [
      {
        name: "find_order",
        outcome: "ok",
        arguments: { api_key: "[masked]" },
        result: { total: 12.5 },
        duration_ms: 40.5,
      },
      { name: "refund", outcome: "failed", evidence: "http_status", error: "not allowed" },
      { name: "notify", outcome: "unknown", result: "queued" },
    ],
  });
});

test("an ok stands only where something stated it", async () => {
  const cases = [
    [{ name: "exec", outcome: "ok" }, "ok stated"],
    [{ name: "read", outcome: "ok" }, "unknown none"],
    [{ name: "write", outcome: "ok", status_code: 201 }, "ok stated"],
    [{ name: "search", outcome: "ok", output: '{"error": "quota"}' }, "failed error_field"],
    [{ name: "read_file", outcome: "ok", output: '{"error": "quota"}' }, "ok stated"],
    [{ name: "book", outcome: "ok", output: "Error: sold out" }, "failed error_text"],
    [{ name: "book", outcome: "unknown", output: "Error: sold out" }, "failed error_text"],
    [{ name: "exec", outcome: "ok", output: "Error: a line of output" }, "ok stated"],
    [{ name: "get_payment", outcome: "ok", output: { id: "pay_1", status: "failed" } }, "ok stated"],
    [{ name: "exec", outcome: "failed", error_class: "ExitStatus:3" }, "failed exit_code"],
    [{ name: "bash", outcome: "failed", error_class: "TimedOut" }, "failed timed_out"],
    [{ name: "refund", outcome: "failed", status_code: 200 }, "failed stated"],
    [{ name: "exec", outcome: "failed", error: "Aborted", error_class: "ToolError" }, "unknown aborted"],
    [{ name: "bash", outcome: "unknown", error_class: "StillRunning" }, "unknown still_running"],
  ];
  const files = { "tool_calls.jsonl": jsonLines(cases.map(([call]) => call)) };
  const { tool_calls } = await turnFrom(files);
  expect(tool_calls.map(({ outcome, evidence }) => `${outcome} ${evidence}`)).toEqual(
    cases.map(([, verdict]) => verdict),
  );
  expect((await turnFrom(files, { content: false })).tool_calls[3]).toMatchObject({ outcome: "failed", result: null });
});

test("a call made through Tool Search counts once", async () => {
  const calls = [
    { name: "refund", outcome: "failed", tool_call_id: "tool_search_code:c1:refund:1" },
    { name: "tool_call", outcome: "failed", tool_call_id: "c1" },
    { name: "tool_call", outcome: "failed", tool_call_id: "c2" },
  ];
  const { tool_calls } = await turnFrom({ "tool_calls.jsonl": jsonLines(calls) });
  expect(tool_calls.map(({ call_id }) => call_id)).toEqual([calls[0].tool_call_id, "c2"]);
});

test("calls that were not captured differ from none, and from unreadable ones", async () => {
  expect(await turnFrom({ "turns.jsonl": task, "tool_calls.jsonl": "" })).toMatchObject({
    truncated: false,
    complete: true,
  });
  expect(await turnFrom({ "turns.jsonl": task })).toMatchObject({ truncated: true, outcome: "unknown", output: null });
  expect(await turnFrom({ "tool_calls.jsonl": '{"name":"a"}\n\n{"name":"b","outcome":"ok"}\n{"name' })).toMatchObject({
    complete: false,
    tool_calls: [{ name: "b" }],
    problems: [1, 4].map((line) => ({ line, path: expect.stringMatching(/tool_calls\.jsonl$/) })),
  });
});

test("a task id in conflict is withheld", async () => {
  expect((await turnFrom({ "turns.jsonl": task, task_id: "a", "task_id.conflict": "" })).task_id).toBeNull();
});

test("a copy with other file times changes nothing, and a late answer completes its turn", async () => {
  const { run, turns } = await importer();
  const [original, copy] = [folderWith({ "1/turns.jsonl": task }), folderWith()];
  utimesSync(join(original, "1/turns.jsonl"), 1.7e9, 1.7e9);
  await run(original);
  cpSync(original, copy, { recursive: true });
  expect((await run(copy)).read).toMatchObject([{ new_spans: 0 }]);
  expect(await turns()).toMatchObject([{ started_at: "2023-11-14T22:13:20.000Z", agent: "agent-flywheel" }]);

  appendFileSync(join(copy, "1/turns.jsonl"), jsonLines([{ kind: "answer", text: "Done" }]));
  await run(copy);
  expect(await turns()).toMatchObject([{ input: "Go", output: "Done" }]);
});

test("a run that OpenClaw's history also has counts once", async () => {
  const { runId } = readJsonLines(fixture("openclaw/deleted.jsonl")).at(-1).message.__openclaw;
  const { run } = await importer();
  expect(await run([folderWith({ [`${runId}/turns.jsonl`]: task }), openClawHome().home])).toMatchObject({
    read: [{ format: "openclaw" }, { format: "flywheel", new_turns: 0 }],
    skipped: [{ reason: "turns that were recorded already", count: 1 }],
  });
});

test("Python's NaN does not cost a call", async () => {
  const line = '{"name": "mean", "outcome": "ok", "output": {"values": [1, NaN], "most": -Infinity}}';
  expect(await turnFrom({ "tool_calls.jsonl": line })).toMatchObject({
    problems: [],
    tool_calls: [{ outcome: "ok", result: { values: [1, null], most: null } }],
  });
});
