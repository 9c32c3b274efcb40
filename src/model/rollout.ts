/** A recorder knows a rollout's turn by this start of its session's name. The run id follows it. */
export const ROLLOUT_SESSION = "rollout-";
