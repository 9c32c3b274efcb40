import { expect, test } from "vitest";
import { discard } from "../../src/lib/discard.ts";

test("a whole buffer is freed, and one that others share is left as it was", () => {
  const [whole, shared, pooled] = [Buffer.alloc(100_000), Buffer.alloc(100_000, 7), Buffer.from("small")];
  for (const buffer of [whole, whole, shared.subarray(1), pooled]) discard(buffer);
  expect([whole.length, shared.length, shared.at(-1), pooled.toString()]).toEqual([0, 100_000, 7, "small"]);
});
