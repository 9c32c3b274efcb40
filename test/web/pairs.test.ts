import { expect, test } from "vitest";
import { runCampaign } from "../../src/features/loop/library.ts";
import { pairsOf } from "../../src/web/lib/arm-pairs.ts";

/** A campaign in which each task's repeats score as listed; null is an exclusion. */
const campaignOf = (scores: Record<string, (number | null)[]>) =>
  runCampaign({
    tasks: Object.keys(scores).map((id) => ({ id, input: id })),
    repeats: 2,
    async dispatch({ task, repeat }) {
      const verified = scores[task.id][repeat];
      return verified === null ? { excluded: "no worker" } : { output: "", verified };
    },
  });

test("losses come first, and a run whose twin has no score counts for neither arm", async () => {
  const baseline = await campaignOf({ won: [0, 1], tied: [0, 1], unpaired: [1, null], lost: [1, 1] });
  const candidate = await campaignOf({ won: [1, 1], tied: [null, 1], unpaired: [null, 1], lost: [1, 0] });
  expect(
    pairsOf({ baseline, candidate }).map((pair) => [pair.task.id, pair.result, pair.baseline, pair.candidate]),
  ).toEqual([
    ["lost", "lost", 1, 0.5],
    ["unpaired", "unpaired", null, null],
    ["won", "won", 0.5, 1],
    ["tied", "tied", 1, 1],
  ]);
});
