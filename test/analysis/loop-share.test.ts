import { expect, onTestFinished, test, vi } from "vitest";
import { EventLoopShare } from "../../src/lib/event-loop-share.ts";

test.each([
  [0, 1],
  [300, 300],
])("after others took %i ms, the work may go on for %i ms", async (waited, slice) => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const share = new EventLoopShare();
  const waiting = share.giveWay();
  now += waited;
  await waiting;
  now += slice - 1;
  expect(share.isSpent).toBe(false);
  now += 1;
  expect(share.isSpent).toBe(true);
});
