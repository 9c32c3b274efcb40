import { beforeAnswer, completionOf, promptOf, said, toolsOf } from "../chat.ts";
import { type Format, GOOD_REWARD, isPositive, notPositive, rowEach, withoutAnswer } from "../format.ts";
import { PreferencePairs } from "../preference-pairs.ts";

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

export const trlPreference: Format = {
  defaultMinReward: GOOD_REWARD,

  screen: (turn) => withoutAnswer(turn) ?? (turn.reward === null ? "no_reward" : undefined),

  async *rows(samples, { minReward, leaveOut }) {
    const candidates = new PreferencePairs();
    try {
      for await (const sample of samples) {
        const { turn, correction } = sample;
        const shared = { tools: toolsOf(turn), trajectory_id: turn.id };
        if (correction === null) {
          const asChosen = { prompt: promptOf(sample), chosen: completionOf(sample), ...shared };
          candidates.add(sample, isPositive(sample, minReward) ? asChosen : undefined);
        } else {
          const { prompt, answer } = beforeAnswer(sample);
          const chosen = [said("assistant", correction)];
          yield { prompt, chosen, ...shared, rejected: answer, rejected_trajectory_id: turn.id };
        }
      }
      yield* candidates.pairs();
      for (const id of candidates.unpaired()) leaveOut(id, "no_pair");
    } finally {
      candidates.close();
    }
  },
};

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
