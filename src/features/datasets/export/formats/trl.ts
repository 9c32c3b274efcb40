import { beforeAnswer, completionOf, promptOf, said, toolsOf } from "../chat.ts";
import { type Format, isPositive, notPositive, rowEach, withoutAnswer } from "../format.ts";
import { leaveOut } from "../manifest.ts";
import { PreferencePairs } from "../preference-pairs.ts";

/** As prompt and completion, so that TRL does not train on earlier answers, which the reward says nothing about. */
export const trlSft: Format = {
  screen: notPositive,
  rows: rowEach((sample) => ({
    prompt: promptOf(sample),
    completion: completionOf(sample),
    tools: toolsOf(sample.turn),
    trajectory_id: sample.turn.id,
  })),
};

export const trlPreference: Format = {
  screen: (turn) => withoutAnswer(turn) ?? (turn.reward === null ? "no_reward" : undefined),
  turnsIn: (row: { trajectory_id: string; rejected_trajectory_id: string }) => [
    row.trajectory_id,
    row.rejected_trajectory_id,
  ],

  async *rows(samples, manifest) {
    using candidates = new PreferencePairs();
    for await (const sample of samples) {
      const { turn, correction } = sample;
      const shared = { tools: toolsOf(turn), trajectory_id: turn.id };
      if (correction === null) {
        const asChosen = { prompt: promptOf(sample), chosen: completionOf(sample), ...shared };
        candidates.add(sample, isPositive(sample, manifest) ? asChosen : undefined);
      } else {
        const { prompt, answer } = beforeAnswer(sample);
        const chosen = [said("assistant", correction)];
        yield { prompt, chosen, ...shared, rejected: answer, rejected_trajectory_id: turn.id };
      }
    }
    yield* candidates.pairs();
    for (const id of candidates.unpaired()) leaveOut(manifest, id, "no_pair");
  },
};

const BAD_BELOW = 0.5;

export const trlUnpaired: Format = {
  screen(turn, minReward) {
    const reason = notPositive(turn, minReward);
    if (reason === "low_reward") return (turn.reward ?? 0) < BAD_BELOW ? undefined : "middling_reward";
    return reason === "corrected" ? undefined : reason;
  },

  async *rows(samples, manifest) {
    for await (const sample of samples) {
      const { turn, correction } = sample;
      const shared = { tools: toolsOf(turn), trajectory_id: turn.id };
      if (correction === null) {
        const label = isPositive(sample, manifest);
        yield { prompt: promptOf(sample), completion: completionOf(sample), label, ...shared };
      } else {
        const { prompt, answer } = beforeAnswer(sample);
        yield { prompt, completion: [said("assistant", correction)], label: true, ...shared };
        yield { prompt, completion: answer, label: false, ...shared };
      }
    }
  },
};
