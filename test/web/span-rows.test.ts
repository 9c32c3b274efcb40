import { expect, test } from "vitest";
import { formatShare } from "../../src/web/lib/format.ts";
import { attributesOf, matching, rowsOfTurn, treeOrder, unfolded } from "../../src/web/lib/span-rows.ts";
import { attributes, otlpJson, spanId, trace } from "../support/spans.ts";

const { span } = trace();
const tree = (...edges: [number, number | null][]) =>
  treeOrder(otlpJson(edges.map(([id, parent]) => span(id, parent, `s${id}`))));
const outline = (rows) => rows.map(({ span, depth }) => "-".repeat(depth) + span.name).join(" ");
const twoTurns = () => tree([5, 1], [4, 2], [1, null], [3, 2], [2, 1], [6, 5]);

test("spans come in tree order, orphans and cycles included", () => {
  expect(outline(twoTurns())).toBe("s1 -s2 --s3 --s4 -s5 --s6");
  expect(outline(tree([1, 2], [2, 1], [3, 3], [4, 99]))).toBe("s4 s1 -s2 s3");
});

test("a chain deeper than the stack is walked", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => span(index + 1, index || null, "s"));
  expect(treeOrder(otlpJson(chain)).at(-1)?.depth).toBe(19_999);
});

test("a turn shows its own spans, or the whole trace if its calls lie elsewhere", () => {
  expect(outline(rowsOfTurn(twoTurns(), spanId(2), [spanId(3)]))).toBe("-s2 --s3 --s4");
  expect(rowsOfTurn(twoTurns(), spanId(2), [spanId(6)])).toHaveLength(6);
  expect(rowsOfTurn(twoTurns(), spanId(77), [])).toHaveLength(6);
});

test("folding hides what is below, and a search keeps what is above", () => {
  expect(outline(unfolded(twoTurns(), new Set([spanId(2)])))).toBe("s1 -s2 -s5 --s6");
  expect(outline(matching(twoTurns(), ({ span }) => span.name === "s4"))).toBe("s1 -s2 --s4");
});

test("attributes become plain values", () => {
  const values = { text: "", flag: false, list: ["a", 1.5], map: { inner: true } };
  expect(attributesOf(attributes(values))).toEqual(values);
});

test("a rare failure never rounds away", () => {
  expect([formatShare(1, 50_000), formatShare(49_999, 50_000)].map((text) => text[0])).toEqual(["<", ">"]);
});
