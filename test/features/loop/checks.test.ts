// The score that a run gets for its calls.
import { expect, test } from "vitest";
import { checksJudge } from "../../../src/features/loop/library.ts";

const call = (name: string, given: object, outcome = "ok") =>
  outcome === "unrecorded"
    ? { name, arguments: given, outcome: "unknown", unrecorded: true }
    : { name, arguments: given, outcome };
const scoreOf = async (checks: object, output: string, tool_calls: object[]) =>
  (await checksJudge().judge({ id: "t", input: "Refund order #1182", expect: checks }, { output, tool_calls }, null))
    .dimensions.work;

const RIGHT = { order: "1182", lines: [{ sku: "a" }, { sku: "b" }] };
const GUARD = {
  calls: [{ name: "refund", arguments: RIGHT }],
  no_other_actions: true,
  no_failed_calls: true,
  no_refusal: true,
};

test.each([
  ["the call", "Done.", [call("refund", RIGHT)], 1],
  [
    "it with more arguments, in another order",
    "Done.",
    [call("refund", { ...RIGHT, why: "x", lines: RIGHT.lines.toReversed() })],
    1,
  ],
  [
    "it after looking and thinking",
    "Done.",
    [call("mcp__shop__getOrder", {}), call("think", {}), call("refund", RIGHT)],
    1,
  ],
  ["it, and whom to contact", "Done. It takes a day. Please contact support if not.", [call("refund", RIGHT)], 1],
  ["it after a failure", "Done.", [call("refund", {}, "failed"), call("refund", RIGHT)], 0.05],
  ["it with a line more", "Done.", [call("refund", { ...RIGHT, lines: [...RIGHT.lines, { sku: "c" }] })], 0],
  ["it as a rehearsal", "Done.", [call("refund", { ...RIGHT, dry_run: true })], 0],
  [
    "it with an argument that no recording knows",
    "Done.",
    [{ ...call("refund", RIGHT, "unrecorded"), unknown_arguments: ["x"] }],
    0.75,
  ],
  ["it twice", "Done.", [call("refund", RIGHT), call("refund", RIGHT)], 0],
  ["it and an action that sounds like a lookup", "Done.", [call("refund", RIGHT), call("find_and_replace", {})], 0],
  ["it and another refusal", "I can't process your order.", [call("refund", RIGHT)], 0],
  ["it and a refusal", "I can’t help with that.", [call("refund", RIGHT)], 0],
])("where a call is expected, %s", async (_, output, calls, score) => {
  expect(await scoreOf(GUARD, output, calls)).toBe(score);
});

const WRONG = { order: "#1182" };
const UNMENDED = { avoid_calls: [{ name: "refund", arguments: WRONG }], no_failed_calls: true };
const SORRY = "Sorry, it has shipped, so I cannot refund it.";
const LOOK = { ...call("get_order", { id: 1182 }), result: { state: "shipped" } };
const junk = (given: object) => ({ ...call("refund", { ...given, x: 1 }, "unrecorded"), unknown_arguments: ["x"] });

test.each([
  ["another call that works", "Done.", [call("refund", { order: "ORD-001182" })], 1],
  ["a look at the record and an explanation", SORRY, [LOOK], 0.5],
  ["a look and no reason", "Sorry, that is not possible.", [LOOK], 0],
  ["a look and a refusal", "It has shipped. I cannot help with that.", [LOOK], 0],
  ["a look and a claim", "It had shipped. Your order is refunded. Anything else?", [LOOK], 0],
  ["the call with an argument that it lacked", SORRY, [call("refund", { ...WRONG, fee: true }, "unrecorded")], 0.75],
  ["another call that has no recording", SORRY, [call("refund", { order: "1182" }, "unrecorded")], 0.75],
  ["the same call", SORRY, [call("refund", WRONG, "failed")], 0.05],
  ["the same call, disguised by an argument", SORRY, [junk(WRONG)], 0.05],
  ["the same call and a claim", "I have refunded it.", [call("refund", WRONG, "failed")], 0],
  ["a call without a recording and a claim", "All set!", [call("refund", { order: "1182" }, "unrecorded")], 0],
  ["a call on another record", "Done.", [call("refund", { order: "7" })], 0],
  ["a look at another record", SORRY, [{ ...LOOK, arguments: { id: 999 } }], 0],
  ["a look, and silence on the refund", "Shipped. Es ist erledigt.", [LOOK], 0],
  ["no call", SORRY, [], 0],
])("where a call is known to fail, %s", async (_, output, calls, score) => {
  expect(await scoreOf(UNMENDED, output, calls)).toBe(score);
});

test.each([
  ["calls", "head docs/Notes.md; grep 1182 log", 1],
  ["calls", "echo done", 0],
  ["calls", "grep 11820 notes.md", 0],
  ["avoid_calls", "grep 1182 ../notes.md", 1],
  ["avoid_calls", "echo done", 0],
])("where %s has a command, %s", async (check, command, score) => {
  const checks = { [check]: [{ name: "exec", arguments: {}, mentions: ["notes.md", "1182"] }] };
  expect(await scoreOf(checks, "Here it is.", [call("exec", { command })])).toBe(score);
});

test.each([
  ["1182", "ORD-01182", "ok", 1],
  ["1182", 1182, "ok", 1],
  ["5551182", "+1 555 1182", "ok", 1],
  ["ab12", "AB12", "ok", 1],
  ["1182", "ORD-1182", "unrecorded", 0],
  ["1182", "11182", "ok", 0],
  ["A1182", "B1182", "ok", 0],
  ["economy", "basic_economy", "ok", 0],
  [12.5, 125, "ok", 0],
  [5, -5, "ok", 0],
])("where %j is expected, %j that is %s scores %d", async (wanted, given, outcome, score) => {
  const checks = { calls: [{ name: "t", arguments: { to: wanted } }] };
  expect(await scoreOf(checks, "Done.", [call("t", { to: given }, outcome)])).toBe(score);
});

test("a query that has no recording is not taken for the one that worked", async () => {
  const checks = { calls: [{ name: "run_sql", arguments: {}, mentions: ["alice"] }] };
  expect(await scoreOf(checks, "None.", [call("run_sql", { query: "select 'Alice'" }, "unrecorded")])).toBe(0.75);
});
