import { beforeAnswer, completionOf, promptOf, said, toolsOf } from "../chat.ts";
import { type Format, GOOD_REWARD, isPositive, withoutAnswer } from "../format.ts";
import { Rivals } from "../rivals.ts";

export const trlPreference: Format = {
  defaultMinReward: GOOD_REWARD,

  screen: (turn) => withoutAnswer(turn) ?? (turn.reward === null ? "no_reward" : undefined),

  async *rows(samples, { minReward, leaveOut }) {
    const rivals = new Rivals();
    try {
      for await (const sample of samples) {
        const { turn, correction } = sample;
        const shared = { tools: toolsOf(turn), trajectory_id: turn.id };
        if (correction === null) {
          const asChosen = { prompt: promptOf(sample), chosen: completionOf(sample), ...shared };
          rivals.add(sample, isPositive(sample, minReward) ? asChosen : undefined);
        } else {
          const { prompt, answer } = beforeAnswer(sample);
          const chosen = [said("assistant", correction)];
          yield { prompt, chosen, ...shared, rejected: answer, rejected_trajectory_id: turn.id };
        }
      }
      yield* rivals.pairs();
      for (const id of rivals.unpaired()) leaveOut(id, "no_pair");
    } finally {
      rivals.close();
    }
  },
};
