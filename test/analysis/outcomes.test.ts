import { describe, expect, test } from "vitest";
import { matchesPattern } from "../../src/analysis/index.ts";
import { RuleDefinition } from "../../src/api/rules.ts";
import { derive, ERROR, OK, result, trace } from "../support/spans.ts";

const { tool } = trace();
function judged(
  values: object,
  { name = "t", rules = [], resource = undefined, ...fields }: Record<string, unknown> = {},
) {
  const parsed = (rules as object[]).map((rule) => RuleDefinition.parse({ tool: "*", ...rule }));
  const [{ outcome, evidence }] = derive([tool(1, null, name as string, values, fields)], {
    rules: parsed,
    resource: resource as object,
  })[0].tool_calls;
  return `${outcome} ${evidence}`;
}
const stated = (outcome: string, evidence?: string) => ({
  "spanwheel.outcome": outcome,
  "spanwheel.outcome.evidence": evidence,
});

describe("a structured result, even under status OK", () => {
  test.each([
    [{ isError: true }, "failed error_flag"],
    [{ exitCode: 1 }, "failed exit_code"],
    [{ exit_code: "2" }, "failed exit_code"],
    [{ content: [], details: { status: "completed", exitCode: 3 } }, "failed exit_code"],
    [{ error: "no" }, "failed error_field"],
    [{ error: { message: "no" } }, "failed error_field"],
    [{ success: false }, "failed success_flag"],
    [{ ok: false }, "failed success_flag"],
    [{ timedOut: true }, "failed timed_out"],
    [{ status: 404 }, "failed http_status"],
    [{ status: "error" }, "failed result_status"],
    [{ status: "running" }, "unknown still_running"],
    [{ exitCode: 0 }, "ok exit_code"],
    [{ success: true, error: null }, "ok success_flag"],
  ])("%j is %s", (value, expected) => {
    expect(judged(result(value), { status: OK })).toBe(expected);
  });
});

test.each([
  [{ status: "applied" }],
  [{ error: "" }],
  [{ error: [] }],
  [{ data: { error: "nested" } }],
  [[{ error: "in a list" }]],
])("the result %j states nothing", (value) => {
  expect(judged(result(value))).toBe("unknown none");
});

test.each([
  ["no result at all", {}, {}, "unknown none"],
  ["status OK", {}, { status: OK }, "ok span_status"],
  ["status ERROR over a good result", result({ exitCode: 0 }), { status: ERROR }, "failed span_status"],
  ["an error type", { "error.type": "Timeout" }, {}, "failed error_type"],
  ["an exit code attribute", { "process.exit.code": 3 }, { status: OK }, "failed exit_code"],
  ["a stated outcome over the result", { ...stated("ok"), ...result({ error: "x" }) }, {}, "ok stated"],
  ["an aborted call with status ERROR", stated("unknown", "aborted"), { status: ERROR }, "unknown aborted"],
  ["a span without an end", {}, { status: OK, endTimeUnixNano: "0" }, "unknown cut_off"],
  ["a file that looks like an error", result({ error: "x" }), { name: "read_file" }, "unknown none"],
  ["a file that looks like success", result({ success: true }), { name: "readFile" }, "unknown none"],
  [
    "a file reader's own error flag",
    result({ content: [], isError: true }),
    { name: "read_file" },
    "failed error_flag",
  ],
  [
    "a recorder's unknown, whatever it captured",
    { ...stated("unknown"), ...result({ error: "x" }) },
    { resource: { "spanwheel.recorder": "r" } },
    "unknown none",
  ],
])("%s", (_, values, options, expected) => {
  expect(judged(values, options)).toBe(expected);
});

describe("operator rules", () => {
  const grep = { rules: [{ type: "exit_codes", codes: [1], command: "grep" }], status: ERROR };
  const ran = (command: string, exitCode = 1) => ({
    ...stated("failed", "exit_code"),
    "process.exit.code": exitCode,
    "gen_ai.tool.call.arguments": JSON.stringify({ command }),
  });

  test.each([
    [ran("grep x f"), "ok accepted_exit_code"],
    [ran("cat f | LC_ALL=C /bin/grep 'a;b' 2>&1"), "ok accepted_exit_code"],
    [{ ...stated("failed"), "process.exit.code": 1, "process.executable.name": "grep" }, "ok accepted_exit_code"],
    [ran("grep x f", 2), "failed exit_code"],
    [ran("make && grep x f"), "failed exit_code"],
    [ran("grep x f | false"), "failed exit_code"],
    [{ ...ran("grep x f"), ...stated("failed", "timed_out") }, "failed timed_out"],
  ])("an accepted exit code: %j", (values, expected) => {
    expect(judged(values, grep)).toBe(expected);
  });

  test("returning is success settles an unknown, but neither a failure nor an unfinished call", () => {
    const options = { rules: [{ type: "returned" }] };
    expect(
      [stated("unknown"), result({ error: "x" }), stated("unknown", "still_running")].map((values) =>
        judged(values, options),
      ),
    ).toEqual(["ok rule", "failed error_field", "unknown still_running"]);
  });

  test("a field rule decides by its value, and says nothing when the field is absent", () => {
    const options = { rules: [{ type: "field", path: "job.state", equals: "done", otherwise: "failed" }] };
    const results = [{ job: { state: "done" } }, { job: { state: "stuck" }, success: true }, { job: {} }];
    expect(results.map((value) => judged(result(value), options))).toEqual(["ok rule", "failed rule", "unknown none"]);
  });

  test("a rule for another tool or agent does not apply", () => {
    expect(
      judged(
        {},
        {
          rules: [
            { type: "returned", tool: "other*" },
            { type: "returned", agent: "other" },
          ],
        },
      ),
    ).toBe("unknown none");
  });

  test.each([
    ["mcp_*_get", "mcp_jira_get", true],
    ["a*a", "a", false],
    ["a.c", "abc", false],
    ["*b*b", "abb", true],
  ])("the pattern %s on %s: %s", (pattern, name, expected) => {
    expect(matchesPattern(pattern, name)).toBe(expected);
  });
});
