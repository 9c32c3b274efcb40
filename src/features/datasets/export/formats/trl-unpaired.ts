import { beforeAnswer, completionOf, promptOf, said, toolsOf } from "../chat.ts";
import { type Format, GOOD_REWARD, isPositive, notPositive } from "../format.ts";

const BAD_BELOW = 0.5;

export const trlUnpaired: Format = {
  defaultMinReward: GOOD_REWARD,

  screen(turn, minReward) {
    const reason = notPositive(turn, minReward);
    if (reason === "low_reward") return (turn.reward ?? 0) < BAD_BELOW ? undefined : "middling_reward";
    return reason === "corrected" ? undefined : reason;
  },

  async *rows(samples, { minReward }) {
    for await (const sample of samples) {
      const { turn, correction } = sample;
      const shared = { tools: toolsOf(turn), trajectory_id: turn.id };
      if (correction === null) {
        const label = isPositive(sample, minReward);
        yield { prompt: promptOf(sample), completion: completionOf(sample), label, ...shared };
      } else {
        const { prompt, answer } = beforeAnswer(sample);
        yield { prompt, completion: [said("assistant", correction)], label: true, ...shared };
        yield { prompt, completion: answer, label: false, ...shared };
      }
    }
  },
};
