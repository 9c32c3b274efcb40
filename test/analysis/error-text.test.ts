import { describe, expect, test } from "vitest";
import { RuleDefinition } from "../../src/api/rules.ts";
import { derive, ERROR, OK, result, trace } from "../support/spans.ts";

const { tool } = trace();
function call(value: unknown, { name = "lookup", values = {}, rules = [], status = OK, resource = undefined } = {}) {
  const parsed = rules.map((rule) => RuleDefinition.parse({ tool: "*", ...rule }));
  const span = tool(1, null, name, { ...result(value), ...values }, { status });
  return derive([span], { rules: parsed, resource })[0].tool_calls[0];
}
const judged = (value: unknown, options?: object) => {
  const { outcome, evidence } = call(value, options);
  return `${outcome} ${evidence}`;
};
const given = (value: object) => ({ "gen_ai.tool.call.arguments": JSON.stringify(value) });
const mcp = (text: string, fields = {}) => ({ content: [{ type: "text", text }], ...fields });

describe("text that opens with an error label is a failure, under any status", () => {
  test.each([
    "Error: card declined",
    "  error: unknown option",
    "ERROR - no such table",
    "[ERROR] no route",
    "**Error:** no such user",
    "❌ Error: no such user",
    "Error 404: no such page",
    "Error code: 429 - slow down",
    "error[E0308]: mismatched types",
    "Error (E12): no stock",
    "Error",
    "Error: 404",
    "Error: 0x80070005",
    "Stripe error: no such customer",
    "Failed to parse error response",
    "The following error occurred: boom",
    "Error fetching the forecast",
    "Error handling request: no body",
    "Error executing tool get_stock: connection refused",
    "Error invoking tool 'ship' with kwargs {'id': 1} with error:\n id: too short",
    "Error in query at line 2: no such column",
    "An error occurred while running the tool. Please try again. Error: boom",
    "An unexpected error occurred: boom",
    "\nI encountered an error while trying to use the tool. This was the error: boom",
    "Encountered error: boom",
    'There was an error: "boom"',
    "MCP error -32602: Invalid arguments",
    "tool parameters validation error: id is required",
    "Input validation error: 'id' is a required property",
    "HTTP Error 503: Service Unavailable",
    "404 Client Error: Not Found for url: /orders/1",
    "<tool_use_error>File has not been read yet</tool_use_error>",
    "Tool execution failed: boom",
    "Tool 'ship' not found",
    "Unknown tool: ship",
    "ship is not a valid tool, try one of [track].",
    "Failed to invoke Tool `ship` with parameters {}",
    "1 validation error for ship\nid\n  Field required",
    "No such city.\n\nFix the errors and try again.",
    "KeyError: 'id'",
    "ValueError('no such city')",
    "sqlalchemy.exc.OperationalError: no such table",
    "java.lang.NullPointerException\n\tat Shop.ship(Shop.java:4)",
    'Exception in thread "main" java.io.IOException',
    "Unhandled exception. System.IO.IOException: full",
    "ENOENT: no such file or directory",
    'Traceback (most recent call last):\n  File "a.py", line 1\nZeroDivisionError: division by zero',
    "panic: runtime error: index out of range",
    "fatal: not a git repository",
    "Fehler: Karte abgelehnt",
    "错误：找不到订单",
  ])("%j", (text) => {
    for (const status of [OK, {}]) expect(judged(text, { status })).toBe("failed error_text");
    expect(call(text).error).toBe(text.trim());
  });

  test.each([
    [mcp("Error: no stock", { isError: false })],
    [[{ type: "text", text: "Error: no stock" }]],
    [{ result: "Error: no stock" }],
    [mcp("Ran it", { structuredContent: { result: "Error: no stock" } })],
  ])("inside %j", (value) => {
    expect(call(value)).toMatchObject({ outcome: "failed", evidence: "error_text", error: "Error: no stock" });
  });
});

describe("text is no failure", () => {
  test.each([
    "Error codes of the dishwasher are listed on page 12.",
    "Error rate: 0.2%",
    "Error handling in Go: a guide",
    "Error reporting is enabled",
    "Errors: 0, warnings: 2",
    "Error: none",
    "Failed: 0, passed: 12",
    "Failed payments: 3",
    "Standard error: 0.03",
    "Validation error: 0.12",
    "Margin of error: three points",
    "No error: all is well",
    "Last error: disk full, two weeks ago",
    "How to fix error: ENOENT",
    "TypeError is raised when an operand has the wrong type.",
    "The log says Error: disk full",
    "Terror: a novel",
    "Holiday exception: we close at noon",
    "Billing error: what to do\n\nFirst, find the invoice.",
    "Failed to connect? Try these steps.",
    "Error: deprecated flag\nExit code: 0",
  ])("when it is %j", (text) => {
    expect(judged(text)).toBe("ok span_status");
  });

  test.each([
    ["a file's content", "Error: disk full\n", { name: "read_file", values: given({ path: "app.log" }) }],
    ["a file that MCP wraps", mcp('{"error": "x"}'), { name: "read_text_file" }],
    ["a log", "ERROR: disk full\nINFO: retrying", { name: "get_logs" }],
    ["what cat printed", "Error: disk full", { name: "shell", values: given({ command: "cat app.log" }) }],
    ["the output of a command that passed", "Error: x", { values: { "process.exit.code": 0 } }],
    ["the same in an envelope", mcp("Error: x", { details: { exitCode: 0 } }), {}],
    ["stated to be a success", "Error: x", { values: { "spanwheel.outcome": "ok" } }],
    ["ruled out", "Error: x", { rules: [{ type: "ignore_error_text" }] }],
  ])("when it is %s", (_, value, options) => {
    expect(call(value, options).outcome).toBe("ok");
  });
});

test.each([
  ["read_file", "Error: File not found: notes/a.txt"],
  ["read_file", "Error executing tool read_file: denied"],
  ["get_logs", "Error: no such pod"],
])("%s fails with an error of its own: %j", (name, text) => {
  expect(judged(text, { name, values: given({ path: "notes/a.txt" }) })).toBe("failed error_text");
});

test("only its own rule overturns error text, also where a recorder judged it", () => {
  const recorded = {
    status: ERROR,
    resource: { "spanwheel.recorder": "sdk" },
    values: { "spanwheel.outcome": "failed", "spanwheel.outcome.evidence": "error_text" },
  };
  const [ignore, returned] = [{ type: "ignore_error_text" }, { type: "returned" }];
  expect(judged("Error: x", { rules: [returned] })).toBe("failed error_text");
  expect(judged("Error: x", recorded)).toBe("failed error_text");
  expect(judged("Error: x", { ...recorded, rules: [ignore] })).toBe("unknown none");
  expect(judged("Error: x", { ...recorded, rules: [ignore, returned] })).toBe("ok rule");
  expect(judged("Error: x", { status: ERROR, rules: [ignore] })).toBe("failed span_status");
});

test.each([
  ["get_payment", { id: "p1", amount: 40, status: "failed" }, "ok span_status"],
  ["getUser", { id: 4, name: "Ann", status: "blocked" }, "ok span_status"],
  ["ci_job", { job_id: 4, name: "lint", branch: "main", status: "failed", error: "exit 1" }, "ok span_status"],
  ["get_job_status", { status: "running" }, "ok span_status"],
  ["get_payment", mcp('{"id": "p1", "amount": 40, "status": "failed"}'), "ok span_status"],
  ["get_job", { id: 4, status: "failed", error: "out of memory" }, "unknown unclear_result"],
  ["get_order", { status: "error", message: "no such order" }, "failed result_status"],
  ["get_order", { status: "error", order_id: 7, message: "no such order" }, "failed result_status"],
  ["search", { status: "failed", query: "vpn", reason: "timeout" }, "failed result_status"],
  ["get_order", { id: 7, status: "failed", success: false }, "failed success_flag"],
  ["charge_card", { id: "p1", amount: 40, status: "failed" }, "failed result_status"],
])("a record's own status is data: %s gives %j", (name, value, expected) => {
  expect(judged(value, { name })).toBe(expected);
});

test.each([
  [mcp("Ran it", { structuredContent: { exit_code: 3 }, isError: false }), "exit code 3"],
  [mcp('{"error": "not found"}'), "not found"],
  [mcp("denied", { isError: true }), "denied"],
  [{ errors: [{ message: "no such field" }], data: null }, "no such field"],
  [{ status: 404, detail: "no such order" }, "HTTP 404: no such order"],
  [{ status: "error", error_message: "unknown item" }, "unknown item"],
  ["Exit code 2\nls: no such file", "exit code 2"],
])("%j fails with %j", (value, error) => {
  expect(call(value)).toMatchObject({ outcome: "failed", error });
});
