// The worker protocol, which docs/rollouts.md describes.
import type { ReleaseContent } from "./release.ts";

/** A recorder knows a rollout's turn by this start of its OpenClaw session's name. */
export const ROLLOUT_SESSION = "rollout-";

/** What a worker is asked to run. A task's checks and reference answer are never sent. */
export interface RolloutOrder extends Pick<ReleaseContent, "prompt" | "model"> {
  task: { id: string; input: string };
  /** What a release of this prompt and model would have. */
  digest: string;
  seed: number;
  timeout_ms: number;
}

export interface ClaimedRollout extends RolloutOrder {
  id: string;
  /** The prompt between the markers by which a recorder knows it. */
  prompt_block: string | null;
  attempt: number;
  lease: string;
  lease_ms: number;
}
