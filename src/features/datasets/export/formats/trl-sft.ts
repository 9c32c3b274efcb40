import { completionOf, promptOf, toolsOf } from "../chat.ts";
import { type Format, GOOD_REWARD, notPositive, rowEach } from "../format.ts";

/** As prompt and completion, so that TRL does not train on earlier answers, which the reward says nothing about. */
export const trlSft: Format = {
  defaultMinReward: GOOD_REWARD,
  screen: notPositive,
  rows: rowEach((sample) => ({
    prompt: promptOf(sample),
    completion: completionOf(sample),
    tools: toolsOf(sample.turn),
    trajectory_id: sample.turn.id,
  })),
};
