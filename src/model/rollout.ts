/** A recorder knows a rollout's turn by this start of its OpenClaw session's name. */
export const ROLLOUT_SESSION = "rollout-";
