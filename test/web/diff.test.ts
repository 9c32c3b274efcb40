import { expect, test } from "vitest";
import { stretchesOf } from "../../src/web/lib/diff-stretches.ts";

const rules = (count: number, name = "rule") => Array.from({ length: count }, (_, n) => `${name} ${n}`).join("\n");
const shapeOf = (before: string, after: string) =>
  stretchesOf(before, after).map(({ kind, lines }) => `${lines.length} ${kind}`);
const marksIn = (before: string, after: string) =>
  stretchesOf(before, after).map(({ lines }) => lines.flat().flatMap(({ text, differs }) => (differs ? text : [])));

test("long unchanged stretches fold, away from the changes, and short ones stay", () => {
  const text = (first: string, second: string) => [rules(20), first, rules(9, "b"), second, rules(10, "c")].join("\n");
  expect(shapeOf(text("x", "y"), text("X", "Y")).join(", ")).toBe(
    "17 folded, 3 kept, 1 removed, 1 added, 9 kept, 1 removed, 1 added, 3 kept, 7 folded",
  );
  expect(shapeOf(rules(20), rules(20))).toEqual(["3 kept", "17 folded"]);
  expect(shapeOf("", rules(20))).toEqual(["20 added"]);
});

test("the changed words of a line are marked, unless it was rewritten", () => {
  expect(marksIn("Always ask before you refund.", "Never ask before you refund.")).toEqual([["Always"], ["Never"]]);
  expect(marksIn("Always ask before you refund.", "Be brief and polite.")).toEqual([[], []]);
});
