import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isoOf } from "../../src/lib/time.ts";

test("isoOf agrees with toISOString, on times that are close and on those far apart", () => {
  const start = fc.integer({ min: -1e14, max: 1e15 });
  const steps = fc.array(fc.double({ min: -90_000, max: 90_000, noNaN: true }));
  fc.assert(
    fc.property(start, steps, (start, steps) => {
      for (const step of [0, ...steps]) expect(isoOf(start + step)).toBe(new Date(start + step).toISOString());
    }),
    { seed: 1 },
  );
});
