import type { Manifest } from "../../../api/datasets.ts";

/** Why a turn is in no example. The keys are published in manifests. */
export const REASONS = {
  rollout: "a rollout, and rollouts were not asked for",
  sub_agent: "the work of a sub-agent",
  incomplete: "some of its spans have not arrived",
  no_content: "a message, argument or result was not captured",
  truncated: "its content was cut when it was recorded",
  not_text: "a tool returned an image or other media",
  malformed_call: "a tool's arguments are not a JSON object",
  unlinked_call: "a tool call cannot be tied to the model call that asked for it",
  holdout: "it asks a holdout task, or shares a conversation with one",
  no_answer: "it did not end with an answer",
  no_reward: "nothing has scored it",
  low_reward: "its reward is below the minimum",
  middling_reward: "its reward is neither good nor bad",
  corrected: "its answer was corrected",
  same_correction: "its correction repeats its answer",
  no_pair: "no other answer to the same input makes a pair with it",
  deleted: "it was deleted during the export",
} as const;
export type Reason = keyof typeof REASONS;

const LISTED_IDS = 100;

export function leaveOut(manifest: Manifest, id: string, reason: Reason): void {
  let entry = manifest.left_out.find((other) => other.reason === reason);
  if (!entry) {
    entry = { reason, description: REASONS[reason], count: 0, trajectory_ids: [] };
    manifest.left_out.push(entry);
  }
  manifest.turns_used--;
  if (++entry.count <= LISTED_IDS) entry.trajectory_ids.push(id);
}
