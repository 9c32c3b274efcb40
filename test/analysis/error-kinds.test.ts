import { expect, test } from "vitest";
import { errorKindOf } from "../../src/analysis/index.ts";

const kindOf = (error: string, given: unknown = null) =>
  errorKindOf({ error, evidence: "error_text", exit_code: null, arguments: given } as never);
const traceback = (last: string) =>
  `Traceback (most recent call last):\n  File "/app/tools.py", line 12, in run\n    return rows[key]\n${last}\n`;

test.each([
  ["File not found: /srv/a/b.txt.\nmore", "File not found: …"],
  ["order 'A-17' timed out after 1500ms", "order … timed out after …"],
  ["GET https://api.example/v1/9 gave 503", "GET … gave 503"],
  ["404 Client Error: Not Found", "404 Client Error: Not Found"],
  ["can't find job 7f3a-91bc, didn't retry", "can't find job …, didn't retry"],
  ["Error: the total is 455, but you paid $1,200.50", "the total is …, but you paid …"],
  ["Error: no seat left on 2026-05-13 at 10:30.", "no seat left on … at …"],
  ["Error: no account for ann@shop.example", "no account for …"],
  ["Error: items [a1, b2, c3] are sold out", "items … are sold out"],
  ["Error executing tool get_stock: connection refused", "connection refused"],
  ["An error occurred while running the tool. Please try again. Error: card declined", "card declined"],
  ["Error invoking tool 'ship' with kwargs {'id': 1} with error:\n no address\n Please fix the error.", "no address"],
  ["Error: ValueError('no such city')\n Please fix your mistakes.", "ValueError: no such city"],
  ["<tool_use_error>File has not been read yet</tool_use_error>", "File has not been read yet"],
  ["The search failed:\n\nindex is closed", "The search failed: index is closed"],
  [traceback("KeyError: 'price'"), "KeyError: …"],
  [traceback("ZeroDivisionError: division by zero"), "ZeroDivisionError: division by zero"],
  [`${traceback("OSError: full")}\nDuring handling…\n\n${traceback("shop.Refused")}`, "shop.Refused"],
  ['{"error": "no such order"}', "no such order"],
  ['{"error": {"code": 9, "message": "order 17 is closed"}}', "order … is closed"],
  ["Error code: 429 - {'error': {'message': 'Rate limit reached'}}", "Error code: 429 - Rate limit reached"],
  ['{"message": "the disk is full", "trace": "at sa', "the disk is full"],
  ['{"code": "out_of_stock"}', "code out_of_stock"],
  ["E1001", "E1001"],
  ["", "the result is an error message"],
])("the error %j is of the kind %j", (error, kind) => {
  expect(kindOf(error)).toBe(kind);
});

test("what a call was given does not split a kind", () => {
  expect(kindOf("Error: New York is not served", { route: { to: "New York" } })).toBe("… is not served");
  expect(kindOf("Error: booking ZFAQWE not found", { id: "ZFAQWE" })).toBe("booking … not found");
  expect(kindOf("Error: timeout", { query: "timeout" })).toBe("timeout");
});
