import { expect, test } from "vitest";
import { parseEmbedded } from "../../src/lib/json.ts";
import { truncate } from "../../src/lib/text.ts";

test("truncation never splits a surrogate pair", () => {
  expect([3, 4, 5, 6].map((limit) => truncate("a😀😀b", limit))).toEqual(["a…", "a😀…", "a😀…", "a😀😀b"]);
});

test("JSON too deep to serialise again stays text", () => {
  const deep = "[".repeat(50_000) + "]".repeat(50_000);
  expect([parseEmbedded("[[1]]"), parseEmbedded("[not json"), parseEmbedded(deep)]).toEqual([[[1]], "[not json", deep]);
});
